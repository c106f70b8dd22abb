//! Splitting up style sheets and declarations with cssparser. The parts stay as text, since usvg reads them again.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

/// One token, or a whole block or function.
struct Component<'a> {
    token: Token<'a>,
    range: Range<usize>,
    /// The range of the text between its brackets, if it has any.
    inside: Option<Range<usize>>,
}

/// The components of `text` that are outside all brackets. It ends early at brackets that nest past cssparser's limit.
fn components(text: &str) -> impl Iterator<Item = Component<'_>> {
    let mut parser = Parser::new(text);
    std::iter::from_fn(move || {
        let start = parser.position().byte_index();
        let token = parser.next_including_whitespace_and_comments().ok()?.clone();
        let opened = parser.position().byte_index();
        let skip = |inner: &mut Parser| {
            while inner.next_including_whitespace_and_comments().is_ok() {}
            Ok::<_, ParseError<()>>(opened..inner.position().byte_index())
        };
        let is_block = matches!(
            token,
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock
        );
        let inside = if is_block { Some(parser.parse_nested_block(skip).ok()?) } else { None };
        Some(Component { token, range: start..parser.position().byte_index(), inside })
    })
}

/// Replaces each comment in `text` with a space.
pub fn without_comments(text: &str) -> String {
    /// No style that can be used nests deeper than this.
    const MAX_DEPTH: usize = 8;
    fn stripped(text: &str, depth: usize) -> String {
        if depth == MAX_DEPTH || !text.contains("/*") {
            return text.into();
        }
        let part = |Component { token, range, inside }| match (token, inside) {
            (Token::Comment(_), _) => " ".into(),
            (_, None) => text[range].into(),
            (_, Some(inside)) => [
                &text[range.start..inside.start],
                &stripped(&text[inside.clone()], depth + 1),
                &text[inside.end..range.end],
            ]
            .concat(),
        };
        components(text).map(part).collect()
    }
    stripped(text, 0)
}

/// The range of each punctuation or white space token that starts with one of `marks`, outside strings and brackets.
fn marks_in<'a>(text: &'a str, marks: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    components(text).map(|component| component.range).filter(|range| marks.contains(&text.as_bytes()[range.start]))
}

/// Whether `text` contains one of `marks` outside strings and brackets.
pub fn has(text: &str, marks: &[u8]) -> bool {
    text.bytes().any(|byte| marks.contains(&byte)) && marks_in(text, marks).next().is_some()
}

/// Splits `text` at the first of `marks`. If there is none, the second part is empty.
pub fn cut<'a>(text: &'a str, marks: &[u8]) -> (&'a str, &'a str) {
    let mark = marks_in(text, marks).next().unwrap_or(text.len()..text.len());
    (text[..mark.start].trim(), text[mark.end..].trim())
}

/// Splits `text` at each of `marks`, and drops the empty parts.
pub fn split<'a>(text: &'a str, marks: &[u8]) -> Vec<&'a str> {
    let (mut start, marks) = (0, marks_in(text, marks).chain(std::iter::once(text.len()..text.len())));
    let parts = marks.map(|mark| text[std::mem::replace(&mut start, mark.end)..mark.start].trim());
    parts.filter(|part| !part.is_empty()).collect()
}

/// The name and arguments of the function that `text` starts with, and what follows it.
pub fn call(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.trim();
    let Component { token, range, inside } = components(text).next()?;
    let inside = match token {
        Token::Function(_) => inside?,
        Token::UnquotedUrl(_) => text.find('(')? + 1..text[..range.end].rfind(')')?,
        _ => return None,
    };
    Some((&text[..inside.start - 1], text.get(inside)?.trim(), text[range.end..].trim()))
}

/// Parses a number or a percentage, where `100%` means `whole`.
pub fn number(text: &str, whole: f64) -> Option<f64> {
    let (digits, unit) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, whole / 100.0));
    Some(digits.parse::<f64>().ok()? * unit).filter(|number| number.is_finite())
}

/// Parses an angle in any CSS unit, and returns it in degrees.
pub fn degrees(text: &str) -> Option<f64> {
    Some(text.parse::<svgtypes::Angle>().ok()?.to_degrees())
}

/// One `name: value` of a rule or a style attribute.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub important: bool,
}

pub fn declarations(block: &str) -> impl Iterator<Item = Declaration<'_>> {
    split(block, b";").into_iter().map(|text| {
        let (name, value) = cut(text, b":");
        let (value, flag) = cut(value, b"!");
        Declaration { name, value, important: flag.eq_ignore_ascii_case("important") }
    })
}

/// Splits a style sheet into rules. Each is its selectors or `@` heading, and the contents of its block.
pub fn rules(sheet: &str) -> Vec<(&str, &str)> {
    let mut start = 0;
    let ends = components(sheet).filter(|end| matches!(end.token, Token::CurlyBracketBlock | Token::Semicolon));
    let rule = |Component { range, inside, .. }| {
        let heading = &sheet[std::mem::replace(&mut start, range.end)..range.start];
        (heading.trim(), sheet[inside.unwrap_or_default()].trim())
    };
    ends.map(rule).collect()
}

/// Whether usvg matches `selector` as a browser does when the mouse is not over the picture.
pub fn is_plain_selector(selector: &str) -> bool {
    const STATES: [&str; 6] = ["first-child", "hover", "active", "focus", "link", "visited"];
    let is_known = |after: &&str| {
        after
            .split(|letter: char| !letter.is_alphanumeric() && letter != '-')
            .next()
            .is_some_and(|name| STATES.contains(&name))
    };
    !has(selector, b"~|&")
        && !["^=", "$=", "*=", "\\", "::"].iter().any(|mark| selector.contains(mark))
        && split(&format!("*{selector}"), b":").iter().skip(1).all(is_known)
}
