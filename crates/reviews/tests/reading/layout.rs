//! The header and the text column.

use polyaspect_reviews::{Options, read};
use serde_json::json;

use crate::support::*;

const TEA: &str = "The tea was cold.";
const BEDS: &str = "We liked the beds.";

fn with_header(line: usize) -> Options {
    Options { header: Some(line), ..Options::default() }
}

#[test]
fn the_text_is_the_column_of_prose_whatever_the_titles_are() {
    for table in [
        "data,score\nTEA,1\nBEDS,5",
        "Review No.,How was it?,Stars\n1,TEA,1\n2,BEDS,5",
        "review,details\n1,TEA\n2,BEDS",
        "Reviews,,\nid,details,stars\n1,TEA,1\n2,BEDS,5",
        "name,link,tags,details\nAnn Marie Lee,https://a.example/1,\"['hot tea', 'cold']\",TEA\nBo Li,https://a.example/2,[],BEDS",
        ",type,details\n0,review,TEA\n1,comment,BEDS",
        "title,review\nNever again,TEA\nQuite nice,BEDS",
        "text,reply\nTEA,We are very sorry to hear that and hope to do better next time.\nBEDS,",
        "7,TEA,1\n8,BEDS,5",
    ] {
        assert_eq!(texts("a.csv", table.replace("TEA", TEA).replace("BEDS", BEDS)), [TEA, BEDS]);
    }
    assert_eq!(texts("a.csv", "评分,看法\n1,茶是凉的\n5,床很舒服"), ["茶是凉的", "床很舒服"]);
}

#[test]
fn a_near_empty_column_is_not_the_text() {
    let rows = String::from_iter((0..20).map(|day| format!("{day},Day {day} was a fine one,\n")));
    assert_eq!(texts("a.csv", format!("day,How was it?,Comments\n{rows}20,{TEA},call me back"))[20], TEA);
    let unreviewed = format!("address,review\n{}", "4 rue de la Gare,\n".repeat(20));
    assert_refused("a.csv", unreviewed, "add --column address or --column review");
}

#[test]
fn where_two_columns_fit_it_asks_and_several_may_be_chosen() {
    let table = format!("score,Content,Liked,What was bad?\n9,Great,{BEDS},{TEA}\n5,Not bad,,Nothing");
    assert_refused(
        "a.csv",
        &table,
        "several columns could be the text: add --column Content or --column Liked or --column 4",
    );
    let reviews = read_all("a.csv", table.as_bytes(), &columns(&["liked", "4"])).unwrap();
    assert_eq!([&reviews[0].text, &reviews[1].text], [&format!("{BEDS}\n\n{TEA}"), "Nothing"]);
    assert_eq!(reviews[0].column("Liked"), Some(&json!(BEDS)));

    assert_refused("a.csv", "review,comment\na,b", "several columns could be the text");
    assert_refused("a.csv", "city,reviews\nVigo,2", "no column is plainly the text");
    assert_refused_with("a.csv", &table, &columns(&["1"]), "holds numbers");
    assert_refused_with("a.csv", &table, &columns(&["body"]), "no column is called `body`");
}

#[test]
fn columns_of_one_name_are_told_apart_by_number() {
    let table = "a,text,a,text,\n1,Fine,2,Poor,3";
    assert_refused("a.csv", table, "add --column 2 or --column 4");
    assert_refused_with("a.csv", table, &columns(&["text"]), "add --column 2 or --column 4");
    let review = &read_all("a.csv", table.as_bytes(), &columns(&["4"])).unwrap()[0];
    assert_eq!(review.text, "Poor");
    assert_eq!(
        Vec::from_iter(review.columns.iter().map(|(name, _)| name)),
        ["a", "text", "a (column 3)", "column 5"]
    );
}

#[test]
fn no_review_is_taken_for_a_header() {
    let list = "Kind staff\nHard beds\nFeedback\nNice view";
    assert_refused("a.csv", list, "line 3: this could be the header, or a review: add --header 3");
    assert_eq!(texts_with("a.csv", list, &with_header(0)), Vec::from_iter(list.lines()));
    assert_eq!(texts_with("a.csv", list, &with_header(3)), ["Nice view"]);

    assert_refused("a.csv", format!("Ann,Fine\nBo,{TEA}"), "line 1: this could be the header");
    assert_refused("a.csv", format!("Cool,N/A\n{TEA},1\n{BEDS},4"), "line 1: this could be the header");
    assert_eq!(texts("a.csv", format!("Reviews of May\ntext\n{TEA}")), [TEA]);
    assert_eq!(texts("a.csv", format!("Cool,5\n{TEA},1\n{BEDS},4")), ["Cool", TEA, BEDS]);
    assert_eq!(texts("a.tsv", format!("Fine\tgood\n{TEA}\tbad\n{BEDS}\tgood")), ["Fine", TEA, BEDS]);
}

#[test]
fn an_unknown_title_above_categories_is_a_header() {
    let rows = String::from_iter(
        (0..40).map(|day| format!("Day {day} was a fine one,{}\n", ["good", "bad"][day % 2])),
    );
    assert_eq!(texts("a.csv", format!("zdanie,ocena\n{rows}")).len(), 40);
}

#[test]
fn the_description_says_what_is_read() {
    for (name, contents, expected) in [
        (
            "a.csv",
            "May\nid;text\n1;ok",
            "cells separated by semicolons, header on line 2, text in column 2 (\"text\")",
        ),
        (
            "a.tsv",
            "1\tThe tea was cold.\n2\tIt was loud.",
            "cells separated by tabs, no header, text in column 2",
        ),
        ("-", "{\"yorum\": \"ok\"}", "JSON Lines, text in the field \"yorum\""),
        ("-", "ok", "one review on each line"),
    ] {
        assert_eq!(
            read(name, contents.as_bytes(), &Options::default(), |all| all.description).unwrap(),
            expected
        );
    }
}
