use serde_json::Value;

use crate::support::*;

const TABLE: &str = "id,text,city\n1,La sopa estaba deliciosa.,Vigo\n2,La sopa estaba fría y sosa.,<b>Lugo</b>\n3,<script>alert(1)</script> El camarero fue grosero.,Vigo\n4,,\n";

#[test]
fn a_report_counts_what_analyze_finds_and_is_the_same_from_its_results() {
    let scratch = Scratch::new();
    let input = scratch.write("a.csv", TABLE);
    let results = scratch.path("a.jsonl");
    polyaspect(&["analyze", &input, "-o", &results]).succeeds();
    let page = polyaspect(&["report", &input, "--by", "City"]).succeeds();
    // The tiny model would say otherwise, were it asked.
    assert_eq!(
        polyaspect(&["report", &results, "--by", "City", "--model", TINY_MODEL])
            .succeeds()
            .replace("a.jsonl", "a.csv"),
        page
    );

    let records = json_lines(&String::from_utf8(scratch.read("a.jsonl")).unwrap());
    let food = Vec::from_iter(
        records
            .iter()
            .flat_map(|record| record["aspects"].as_array().unwrap())
            .filter(|aspect| aspect["aspect"] == "FOOD#QUALITY"),
    );
    assert_eq!(each(&Value::from_iter(food.into_iter().cloned()), "polarity"), ["positive", "negative"]);
    let row = &page[page.find(">FOOD#QUALITY<").unwrap()..];
    assert!(
        row[row.find("</th>").unwrap()..].starts_with("</th><td>2</td><td>1</td><td>1</td><td>0</td>"),
        "{row}"
    );
    for expected in [
        "Reviews: 4 (",
        "<bdi>sopa</bdi>",
        "<mark>",
        "City: Vigo",
        "City: (empty)",
        "City: &lt;b&gt;Lugo",
        "&lt;script&gt;",
    ] {
        assert!(
            page.replace("<mark>", "").replace("</mark>", "").contains(expected) || page.contains(expected),
            "{expected}"
        );
    }
    assert!(["<script", "<b>", "src=", "href=", "url("].iter().all(|markup| !page.contains(markup)));
}

#[test]
fn results_followed_by_new_reviews_are_each_counted_once() {
    let scratch = Scratch::new();
    let result = polyaspect(&["analyze", "--text", "rude staff", "--model", TINY_MODEL]).succeeds();
    let input =
        scratch.write("a.jsonl", result.repeat(600) + "{\"text\": \"nice food\"}\n" + &result.repeat(600));
    assert!(polyaspect(&["report", &input, "--model", TINY_MODEL]).succeeds().contains("Reviews: 1201 ("));
}

#[test]
fn a_column_that_cannot_split_it_is_refused_and_the_old_report_stays() {
    let scratch = Scratch::new();
    let output = scratch.write("r.html", "precious");
    let many = format!("text\n{}", "ok\n".repeat(300));
    let report = |table: &str, by| {
        polyaspect(&[
            "report",
            &scratch.write("a.csv", table),
            "--by",
            by,
            "-o",
            &output,
            "--model",
            TINY_MODEL,
        ])
    };
    report(TABLE, "town").fails_with("one of its other columns: [\"city\"]");
    report(&many, "id").fails_with("line 202: --by: the column has more than the limit of 200 values");
    assert_eq!(scratch.read("r.html"), b"precious");
}
