//! Divides a text's words into sentences.

use super::word::Word;
use super::{
    lexicon::is_comma,
    stops::starts_sentence,
    words::{Token, tokens},
};

/// A longer run of words is read as several sentences. That keeps the cost of a text linear in its
/// length, and it keeps one opinion from being lost among many others in a review without full stops.
pub const MAX_SENTENCE_WORDS: usize = 80;

/// The sentences of a text, each with at least one word. Every word is in exactly one.
pub fn sentences(text: &str) -> Vec<Vec<Word>> {
    let tokens = tokens(text);
    let mut lengths = Vec::new();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let length = first_sentence_length(rest);
        lengths.push(length);
        rest = &rest[length..];
    }
    let mut words = tokens.into_iter().map(|token| token.word);
    lengths.into_iter().map(|length| words.by_ref().take(length).collect()).collect()
}

/// The number of tokens in the first sentence. A sentence that is too long is cut after a clause, if
/// possible.
fn first_sentence_length(tokens: &[Token]) -> usize {
    // A division should leave neither part shorter than this.
    let shortest = MAX_SENTENCE_WORDS / 4;
    let reach = tokens.len().min(MAX_SENTENCE_WORDS + shortest);
    let length = (1..reach).find(|&at| starts_sentence(&tokens[..at], &tokens[at..])).unwrap_or(reach);
    if length <= MAX_SENTENCE_WORDS {
        return length;
    }
    let follows_clause =
        |&at: &usize| tokens[at - 1].text().starts_with(|c| is_comma(c) || c == ':' || c == '.');
    let longest = length - shortest;
    (shortest..=longest).rev().find(follows_clause).unwrap_or(longest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{lexicon::is_invisible, normal_form::NormalForm, plain::Plain, word::span_of};

    /// Each text is given with `¦` where a sentence starts.
    #[track_caller]
    fn assert_divided(marked_texts: &[&str]) {
        for marked in marked_texts {
            let text = marked.replace('¦', "");
            let found = Vec::from_iter(sentences(&text).iter().map(|words| span_of(words).of(&text)));
            assert_eq!(found, Vec::from_iter(marked.split('¦').map(str::trim)));
        }
    }

    #[test]
    fn finds_sentences_as_reviews_type_them() {
        assert_divided(&[
            "Great soup. ¦Slow staff!\n¦No view",
            "great soup. ¦the tea was bad. ¦staff slow . ¦no view",
            "Nice view.¦The bed was hard.¦the tea was cold.¦5 stars",
            "soup, bread etc. were fine... really... ¦Come back?! 😀 ¦¡Claro!",
            "She said \"never again.\" ¦\"Why?\", I asked (twice). ¦« Bon. » ¦Voilà",
            "Booked on Booking.com and Amazon.de, see https://a.example/b.c?d=1 or ann@mail.example today.",
        ]);
    }

    #[test]
    fn an_abbreviation_or_an_ordinal_ends_no_sentence() {
        assert_divided(&[
            "Dr. Lee at Mt. Kisco charged approx. 12.50 euros, i.e. too much, for room no. 4.",
            "We ate on Main St. ¦The tea came at 5 p.m. ¦Staff brought cups etc. ¦Nobody smiled.",
            "Die Suite in der 2. Etage war inkl. Frühstück z.B. am 4. Mai teuer. ¦Note 3. ¦Schade.",
            "Oda 3. katta ve Sn. Ali yardım etti. ¦Отель на ул. Ленина, т.е. в центре.",
            "I give it 4/5. ¦would go again",
            "Made in the U.S.A. for ca. 20 euros. ¦Never mind. ¦Mine is an L. ¦I like it.",
            "1. Tea was cold.\n¦2. Staff were kind at St.\nAnne",
        ]);
    }

    #[test]
    fn each_script_has_its_own_marks() {
        assert_divided(&[
            "菜很好。¦服务很差！¦“不来了。”¦他说.¦好",
            "「おいしい！」と思いました。¦でも高いです\n¦残念。",
            "국물이 맛있어요 ¦배달은 느립니다~ ¦개선이 필요 해요.¦별로",
            "الغرفة نظيفة، والطعام لذيذ. ¦هل أعود؟ ¦نعم",
            "बैटरी अच्छी है। ¦कैमरा खराब है | ¦डॉ. राव खुश हैं",
        ]);
    }

    #[test]
    fn a_line_break_ends_a_sentence_unless_it_is_a_hard_wrap() {
        assert_divided(&[
            "good tea\n¦slow staff\n¦no view",
            "The room was spacious and very clean\n¦The staff were rude.",
            "Pros:\n¦- cheap and\n¦- quiet\n¦2) Parking: no\n¦Wifi: yes 👍\n¦would return.",
            "The tea was not\n\n¦good.",
            "the tea was not\r\ngood",
        ]);
    }

    #[test]
    fn untidy_text_has_the_same_normal_form_as_clean_text() {
        let forms = |text| Vec::from_iter(sentences(text).iter().map(|words| NormalForm::new(words).text));
        for (untidy, clean) in [
            ("The tea isn&#39;t hot.<br />The cake is&nbsp;fine.", "The tea isn't hot. The cake is fine."),
            ("<p>Tr&egrave;s <b>bon</b>ne (<i>vue</i>)</p><p>lit dur</p>", "Très bonne (vue)\n\nlit dur"),
            ("It doesn&amp;#x27;t fit&lt;br&gt;<A HREF=\"x?a=1\">Sad</A><!-- end -->", "It doesn't fit\nSad"),
            ("The bed was far too<br>\nhard.", "The bed was far too hard."),
            (
                "Leider war bei uns das ganze große\nZimmer schmutzig.",
                "Leider war bei uns das ganze große Zimmer schmutzig.",
            ),
            (
                "We waited and then\nI left the well-\nknown bar.",
                "We waited and then I left the well-known bar.",
            ),
            ("这家店的服\n务不好。", "这家店的服务不好。"),
            ("部屋 は きれい", "部屋はきれい"),
            ("الطعام ليس\nجيـــدًا ، أبدا .", "الطعام ليس جيدا، أبدا."),
            ("खाना अच्छा\nनहीं था ।", "खाना अच्छा नहीं था।"),
        ] {
            assert_eq!(forms(untidy), forms(clean));
        }
    }

    #[test]
    fn a_long_run_is_divided_at_a_comma_where_there_is_one() {
        let lengths = |text: &str| sentences(text).iter().map(Vec::len).collect::<Vec<_>>();
        assert_eq!(lengths(&format!("{}, {}", "so ".repeat(50), "so ".repeat(50))), [51, 50]);
        assert_eq!(lengths(&"so ".repeat(161)), [80, 61, 20]);
    }

    #[test]
    fn spans_match_the_input_and_no_visible_character_is_lost() {
        let parts = [
            "soup",
            "L'",
            "n't",
            "'",
            "é",
            "e\u{301}",
            "\u{301}",
            "好吃",
            "ресторан",
            "อร่อย",
            "😀",
            "👍🏽",
            " ",
            " ",
            "\u{a0}",
            "\u{202f}",
            "\u{200d}",
            "\u{feff}",
            "\0",
            "\r\n",
            ".",
            ". ",
            ",",
            ":",
            "3",
            "İ",
            "\n",
            "\r",
            "&eacute;",
            "&amp;#39;",
            "&nbsp;",
            "<b>",
            "<br/>",
            "</p>",
            "음식이",
            "والغرفة",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: String = (0..random.usize(..200)).map(|_| parts[random.usize(..parts.len())]).collect();
            let mut end = 0;
            let mut covered = String::new();
            for sentence in sentences(&text) {
                assert!((1..=MAX_SENTENCE_WORDS).contains(&sentence.len()));
                for word in sentence {
                    assert!(word.span.start >= end, "{text:?}");
                    assert_eq!(word.span.of(&text), word.text);
                    end = word.span.end;
                    covered += word.plain_text();
                }
            }
            let visible = |text: &str| text.replace(|c: char| c.is_whitespace() || is_invisible(c), "");
            assert_eq!(visible(&covered), visible(&Plain::of(&text).text));
        }
    }
}
