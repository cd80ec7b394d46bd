//! The word lists and the classes of characters that the text rules use. They help to tell the end of a
//! sentence from an abbreviation or a hard wrap. Each list serves all languages, because a review's
//! language is not known.

use std::{collections::HashSet, sync::LazyLock};

/// A set of words in lower case.
pub struct WordList(LazyLock<HashSet<&'static str>>);

impl WordList {
    /// Whether the list has this word, in any letter case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word.to_lowercase().as_str())
    }
}

macro_rules! word_list {
    ($($words:literal)*) => {
        WordList(LazyLock::new(|| concat!($($words, " ",)*).split_whitespace().collect()))
    };
}

/// Abbreviations that seldom end a sentence. The rules treat single letters in the same way.
pub static ABBREVIATIONS: WordList = word_list!(
    "mr mrs ms dr prof st ste mt jr sr ave blvd approx appr incl excl esp vs eg ie cf dept nr"
    "sra srta dra dña sto sta av avda aprox núm pág ej ud uds mme mlle env bd càd dott"
    "bzw bspw inkl exkl evtl ggf zzgl bzgl ggü vgl sog lt std str fr tägl wg zb"
    "dhr mevr bijv bv ong evt mbt ivm zgn sn cad sok örn ul np tzw tzn godz jl"
    "ул ст кв напр тыс млн пер пос просп"
    "डॉ प्रो रु"
);

/// Abbreviations that end a sentence if a capital follows. Some are whole words too.
pub static CLOSING_ABBREVIATIONS: WordList = word_list!(
    "etc usw enz ecc itd itp vb dll inc ltd co rd apt hab ref tel ca mind max min mins hr hrs sec ft oz lb lbs"
    "jan feb aug sept oct okt nov dec dez"
    "пр др им см ок руб коп мин шт"
);

/// Words that start a sentence whenever they are written with a capital.
pub static OPENERS: WordList = word_list!(
    "the a an i we they he she it this that there my our but and however also very no not overall everything if when"
    "el la los las un una es pero muy todo nos lo le les une je nous on il elle ce c' l' j' mais très"
    "der die das ein eine ich wir er sie aber und leider auch sehr alles de het een ik maar"
    "o os as eu mas não muito bu ama çok я мы но это очень всё все"
);

/// Words that cannot end a sentence: articles, conjunctions, prepositions, negations and words of degree.
pub static NON_FINAL_WORDS: WordList = word_list!(
    "the a an and or but of my our their not very than"
    "el la los las un una y pero muy no de del con en le les une et mais très pas du des ne"
    "der das dem ein eine einen und oder aber im zum zur vom sehr kein keine het een maar van"
    "os um uma não ve ama и но не в на с очень"
    "ليس لم لن غير في من على و बहुत और लेकिन"
);

/// In German, a number and a full stop after one of these are an ordinal, as in "im 3. Stock".
pub static BEFORE_ORDINALS: WordList = word_list!(
    "im am vom zum zur beim ins ab bis seit der die das dem den des ein eine einen einem"
    "mein meine meinem meinen unser unsere unserem unseren jeden jedes jeder"
);

/// In German, a number and a full stop before one of these words are an ordinal, as in "2. Etage".
pub static AFTER_ORDINALS: WordList = word_list!(
    "stock stockwerk etage og mal tag nacht besuch versuch klasse reihe gang generation geburtstag"
    "januar februar märz juni juli oktober dezember"
);

/// The endings of web addresses and of file names, which follow a full stop with no space.
pub static SUFFIXES: WordList =
    word_list!("com org net info io co uk fr nl ru br cn jp kr tr pl html pdf jpg png exe");

/// Endings of web addresses that are also common words. They count as endings only after a name.
pub static WORD_LIKE_SUFFIXES: WordList = word_list!("de es it in be at");

/// Whether a text ends in the polite ending of a Korean or Japanese verb. Such an ending marks the end of
/// a sentence, so writers often leave out the full stop.
pub fn has_final_ending(text: &str) -> bool {
    let before_yo = [
        '어', '아', '해', '네', '세', '에', '예', '여', '게', '려', '져', '워', '나', '고', '구', '데', '와',
    ];
    let endings = ["니다", "です", "ます", "でした", "ました", "ません"];
    let ends_in_yo = text.strip_suffix('요').is_some_and(|stem| stem.ends_with(before_yo));
    ends_in_yo || endings.iter().any(|ending| text.ends_with(ending))
}

/// Whether a mark ends a sentence whatever follows it. The full stop is not such a mark, because it also
/// ends abbreviations.
pub fn is_terminal_mark(c: char) -> bool {
    "!?！？。｡．‼⁇⁈⁉।॥؟۔։።".contains(c)
}

/// Whether a character is a comma or a semicolon, in any script.
pub fn is_comma(c: char) -> bool {
    ",;，；、､،؛".contains(c)
}

/// Whether a character is Chinese or Japanese. These scripts have no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

pub fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣')
}

/// Whether a character is a control character, a zero-width or direction mark, a soft hyphen or a
/// variation selector.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
