//! The few words by which a sentence's end is told from an abbreviation or a hard wrap. One list
//! serves all languages, since a review's language is not known.

use std::{collections::HashSet, sync::LazyLock};

/// A set of words in lower case.
pub struct WordList(LazyLock<HashSet<&'static str>>);

impl WordList {
    /// In any letter case.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word.to_lowercase().as_str())
    }
}

macro_rules! word_list {
    ($($words:literal)*) => {
        WordList(LazyLock::new(|| concat!($($words, " ",)*).split_whitespace().collect()))
    };
}

/// Abbreviations that seldom end a sentence. Single letters are taken for such too.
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

/// With a capital, these start a sentence wherever they stand.
pub static OPENERS: WordList = word_list!(
    "the a an i we they he she it this that there my our but and however also very no not overall everything if when"
    "el la los las un una es pero muy todo nos lo le les une je nous on il elle ce c' l' j' mais très"
    "der die das ein eine ich wir er sie aber und leider auch sehr alles de het een ik maar"
    "o os as eu mas não muito bu ama çok я мы но это очень всё все"
);

/// No sentence ends in these: articles, conjunctions, prepositions, negations and words of degree.
pub static LEANING_WORDS: WordList = word_list!(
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

/// And so are they before one of these.
pub static AFTER_ORDINALS: WordList = word_list!(
    "stock stockwerk etage og mal tag nacht besuch versuch klasse reihe gang generation geburtstag"
    "januar februar märz juni juli oktober dezember"
);

/// The ends of web addresses and of files' names, which follow a full stop with no space.
pub static SUFFIXES: WordList =
    word_list!("com org net info io co uk fr nl ru br cn jp kr tr pl html pdf jpg png exe");

/// Ends of web addresses that are common words too. They count only after a name.
pub static WORD_LIKE_SUFFIXES: WordList = word_list!("de es it in be at");

/// Korean and Japanese writers often leave out the full stop, since a verb's polite ending marks the end of its sentence.
pub fn has_final_ending(text: &str) -> bool {
    let before_yo = [
        '어', '아', '해', '네', '세', '에', '예', '여', '게', '려', '져', '워', '나', '고', '구', '데', '와',
    ];
    ["니다", "です", "ます", "でした", "ました", "ません"].iter().any(|ending| text.ends_with(ending))
        || text.strip_suffix('요').is_some_and(|stem| stem.ends_with(before_yo))
}

/// The marks that end a sentence whatever follows, which a full stop does not.
pub fn is_terminal_mark(c: char) -> bool {
    "!?！？。｡．‼⁇⁈⁉।॥؟۔։።".contains(c)
}

pub fn is_comma(c: char) -> bool {
    ",;，；、､،؛".contains(c)
}

/// Chinese and Japanese have no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

pub fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣')
}

pub fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}
