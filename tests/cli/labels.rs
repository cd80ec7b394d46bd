//! The readers of labels and translations, and `data check`.

use fastrand::Rng;
use polyaspect::{
    corpus::{LabelFile, read_translations, read_treebank},
    model::analysis::{Polarity, Span},
};
use serde_json::{Value, json};

use crate::{mutation::damaged, support::*};

/// A sentence's distinct words, and its terms as ranges of them.
type Sentence = (Vec<String>, Vec<(usize, usize, Polarity)>);

fn random_sentence(random: &mut Rng) -> Sentence {
    let stems = ["soup", "l'eau", "café", "суп", "R&B", "a,b", "😀"];
    let words =
        Vec::from_iter((0..random.usize(2..9)).map(|at| format!("{}{at}x", random.choice(stems).unwrap())));
    let mut terms = Vec::new();
    let mut start = random.usize(..2);
    while start < words.len() {
        let end = random.usize(start + 1..=words.len());
        terms.push((start, end, random.choice(Polarity::ALL).unwrap()));
        start = end + random.usize(..3);
    }
    (words, terms)
}

fn span((words, _): &Sentence, start: usize, end: usize) -> Span {
    let before = |word: usize| words[..word].iter().map(|word| word.chars().count() + 1).sum::<usize>();
    Span { start: before(start), end: before(end) - 1 }
}

/// The sentences in each format, with a name for the file.
fn written(sentences: &[Sentence]) -> [(&'static str, String); 12] {
    let mut files: [String; 12] = Default::default();
    for (number, sentence @ (words, terms)) in sentences.iter().enumerate() {
        let text = words.join(" ");
        let xml = |text: &str| text.replace('&', "&amp;");
        let mut parts: [Vec<String>; 6] = Default::default();
        let mut lists: [Vec<Value>; 3] = Default::default();
        let mut tags = vec!["O".to_owned(); words.len()];
        for &(start, end, polarity) in terms {
            let term = words[start..end].join(" ");
            let from = span(sentence, start, end).start;
            let polarity = polarity.name();
            let short = polarity[..3].to_uppercase();
            parts[0].push(format!(
                r#"<Opinion target="{}" category="A#B" polarity="{polarity}" from="{from}"/>"#,
                xml(&term)
            ));
            parts[1]
                .push(format!(r#"<aspectTerm term="{}" polarity="{polarity}" from="{from}"/>"#, xml(&term)));
            parts[2].push(format!("['{term}', 'a b', '{polarity}']"));
            parts[3].push(format!("({:?}, [0], '{short}')", Vec::from_iter(start..end)));
            parts[4].push(format!("['{term}', 'a b', '{polarity}', 'good, positive, fine']"));
            parts[5].push(format!("([{start}, {}], [0, 1], '{short}')", end - 1));
            lists[0].push(json!({"Aspect": term, "Category": "A#B", "Opinion": "NULL", "Polarity": short}));
            lists[1].push(json!({"text": term, "location": {"begin": from}, "sentiment": polarity}));
            lists[2].push(json!({"Target": [[term], [format!("{from}:0")]], "Polarity": polarity}));
            (start..end).for_each(|at| tags[at] = format!("{}-{short}", if at == start { "B" } else { "I" }));
            files[5] += &format!("{number};{text};{term};{polarity}\r\n");
            files[6] += &format!(
                "{}\n",
                json!({"review": number, "text": text, "term": term, "start": from, "polarity": polarity})
            );
        }
        files[0] += &format!(
            "<Review><sentence><text>{}</text>{}</sentence></Review>\n",
            xml(&text),
            parts[0].concat()
        );
        files[1] += &format!("<sentence><text>{}</text>{}</sentence>\n", xml(&text), parts[1].concat());
        files[2] += &format!("{text}####[{}]\r\n", parts[2].join(", "));
        files[3] += &format!("{text}####[{}]\n", parts[3].join(", "));
        files[7] += &format!("{text}####[{}]\n", parts[4].join(", "));
        files[8] += &format!("{text}####[{}]####Toys_and_Games\n", parts[5].join(", "));
        files[9] += &format!("{}\n", json!({"ID": number, "Text": text, "Quadruplet": lists[0]}));
        files[10] += &format!("{},", json!({"text": text, "targets": lists[1]}));
        files[11] += &format!("{},", json!({"sent_id": number, "text": text, "opinions": lists[2]}));
        files[4] +=
            &(String::from_iter(words.iter().zip(tags).map(|(word, tag)| format!("{word}\t{tag}\n"))) + "\n");
    }
    let [new, old, m_absa, aste, bio, csv, json, quads, dmaste, dim_absa, tsa, structured] = files;
    [
        ("a.xml", format!("<Reviews>{new}</Reviews>")),
        ("a.xml", format!("\u{feff}<sentences>{old}</sentences>")),
        ("a.txt", m_absa),
        ("a.txt", aste),
        ("a.tsv", bio.replace('\n', "\r")),
        ("a.csv", format!("My labels\r\nReview;Text;Term;Polarity\r\n{csv}")),
        ("a.jsonl", json),
        ("a.txt", quads),
        ("a.txt", dmaste),
        ("a.jsonl", dim_absa),
        ("a.json", format!("[{}]", tsa.trim_suffix(','))),
        ("a.json", format!("[{}]", structured.trim_suffix(','))),
    ]
}

#[test]
fn every_format_gives_the_same_labels() {
    let mut random = Rng::with_seed(2);
    for _ in 0..100 {
        let sentences = Vec::from_iter((0..3).map(|_| random_sentence(&mut random)));
        let terms = |sentence: &Sentence| {
            Vec::from_iter(
                sentence
                    .1
                    .iter()
                    .map(|&(start, end, polarity)| (Some(span(sentence, start, end)), Some(polarity))),
            )
        };
        let expected =
            Vec::from_iter(sentences.iter().map(|sentence| (sentence.0.join(" "), terms(sentence))));
        for (name, content) in written(&sentences) {
            let file = LabelFile::of(name, content.as_bytes());
            let found = file.sentences.into_iter().map(|(_, sentence)| sentence.labelled);
            let found = found.map(|sentence| {
                (
                    sentence.text,
                    sentence.opinions.iter().map(|opinion| (opinion.target, opinion.polarity)).collect(),
                )
            });
            assert_eq!((file.errors, Vec::from_iter(found)), (vec![], expected.clone()), "{content}");
        }
    }
}

#[test]
fn damage_never_makes_a_reader_panic_or_a_span_leave_its_text() {
    let mut random = Rng::with_seed(3);
    for (name, content) in written(&[random_sentence(&mut random), random_sentence(&mut random)]) {
        for bytes in damaged(content.as_bytes()) {
            for (_, sentence) in LabelFile::of(name, &bytes).sentences {
                let length = sentence.labelled.text.chars().count();
                assert!(
                    sentence.labelled.terms().keys().all(|span| span.start < span.end && span.end <= length)
                );
            }
        }
    }
    let scratch = Scratch::new();
    let treebank = "# text = del mar\n1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\t_\t_\t_\t_\t3\tcase\t_\t_\n2\tel\t_\t_\t_\t_\t3\tdet\t_\t_\n3\tmar\t_\t_\t_\t_\t0\troot\t_\t_\n";
    for bytes in damaged(treebank.as_bytes()) {
        for parsed in read_treebank(scratch.write("a.conllu", bytes).as_ref()).into_iter().flatten() {
            assert!(
                parsed.tree.len() == parsed.words.len()
                    && parsed.tree.iter().all(|arc| arc.head < Some(parsed.words.len()))
            );
        }
    }
}

#[test]
fn targets_are_found_despite_the_quirks_of_the_published_files() {
    for (text, attributes, start) in [
        ("  tea &amp; tea", "target='tea' from='8' to='11'", Some(8)),
        ("Tea is hot", "target='tea' from='0' to='3'", Some(0)),
        ("😀😀 tea", "target='tea' from='5' to='8'", Some(3)),
        ("steak and tea", "target='tea' from='-1' to='2'", Some(10)),
        ("hot tea", "target='NULL' from='4' to='7'", None),
        ("hot tea", "", None),
    ] {
        let xml = format!(
            "<Reviews><Review><sentence><text>{text}</text><Opinion category='A#B' polarity='conflict' {attributes}/></sentence></Review></Reviews>"
        );
        let opinion = &LabelFile::of("a.xml", xml.as_bytes()).sentences[0].1.labelled.opinions[0];
        assert_eq!(
            (opinion.target, opinion.polarity),
            (start.map(|start| Span { start, end: start + 3 }), None)
        );
    }
    let lost = LabelFile::of("a.txt", b"Steak.####[['pie', 'a', 'positive']]");
    assert!(lost.errors.is_empty() && lost.notes.len() == 1 && lost.sentences[0].1.has_lost_term);
}

#[test]
fn a_term_with_no_offset_is_the_whole_word_nearest_to_the_words_of_its_opinion() {
    let line = "The app is new. I am happy, but the app, sadly, crashes.####[['app', 'a', 'negative', 'sadly, crashes'] ]]";
    let sentence = &LabelFile::of("a.txt", line.as_bytes()).sentences[0].1;
    assert_eq!(sentence.labelled.opinions[0].target, Some(Span { start: 36, end: 39 }));
    assert_eq!(sentence.expressions, [Some(Span { start: 41, end: 55 })]);
    let implicit = LabelFile::of("a.txt", b"Runs small .####[([-1], [0, 1], 'NEG')]####Shoes");
    assert_eq!(implicit.sentences[0].1.labelled.opinions[0].target, None);
}

#[test]
fn a_projected_term_loses_its_punctuation_and_elided_article_and_m_absas_is_not_read() {
    let scratch = Scratch::new();
    let read = |name, content| read_translations(scratch.write(name, content).as_ref()).unwrap().remove(0);
    let first =
        read("a.tsv", "L'huile B-TARGET\r\nd'olive, I-TARGET\r\net O\r\n(pain).\tI-TARGET\r\n\r\n\r\nOui O");
    assert_eq!(
        Vec::from_iter(first.terms.iter().flatten().map(|term| term.of(&first.text))),
        ["huile d'olive", "pain"]
    );
    assert_eq!(read("a.txt", "Le pain.####[['pain', 'a', 'positive']]").terms, None);
}

#[test]
fn check_names_every_problem_counts_the_labels_and_finds_the_overlap() {
    let scratch = Scratch::new();
    let train = scratch.write("train.csv", "text,term,category,polarity\nGood soup.,soup,FOOD,positive\n,,PRICE,negative\nBad tea.,pie,FOOD,negative\nOk.,,FOOD,fine\n");
    let test = scratch.write("test.txt", "New.####[]\ngood soup .####[['soup', 'FOOD', 'positive']]\n");
    let output = polyaspect(&["data", "check", &train, &test]).with_input(b"");
    let words = Vec::from_iter(std::str::from_utf8(&output.stdout).unwrap().split_whitespace()).join(" ");
    for expected in [
        "train.csv:4: error: the term `pie` is not in its sentence",
        "train.csv:5: error: the polarity `fine`",
        "3 sentences, 3 opinions, 1 terms, 2 errors",
        "FOOD 1 1 0 0 PRICE 0 1 0 0",
        &format!("test.txt:2: note: the sentence is also at {train}:2"),
    ] {
        assert!(words.contains(expected), "{expected} is not in {words}");
    }
    assert_eq!(output.status.code(), Some(1));
    polyaspect(&["data", "check", &test, "recipes/tutorial/labels.csv"]).succeeds();
    polyaspect(&["evaluate", &train]).fails_with("train.csv, line 4: the term `pie`");
}

#[test]
fn unlabelled_text_with_a_run_of_number_signs_is_not_taken_for_triplets() {
    let scratch = Scratch::new();
    let path = scratch.write("text.txt", "The doctor was kind to me.\nShe called back ######## at once.\n");
    let sentences = polyaspect::corpus::read_text(path.as_ref()).unwrap();
    assert_eq!(sentences[0].labelled.text, "The doctor was kind to me.");
}
