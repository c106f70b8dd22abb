//! Just enough of CSS's syntax to take style sheets and declarations apart.

/// `text` with a space for each comment.
pub fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, comment)) = text.split_once("/*") {
        kept.extend([before, " "]);
        text = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    kept + text
}

/// The first of `marks` that is outside all quotes and brackets.
pub fn find(text: &str, marks: &[u8]) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    text.bytes().position(|byte| {
        match (quote, byte) {
            _ if is_escaped => is_escaped = false,
            (_, b'\\') => is_escaped = true,
            (Some(open), _) => quote = (open != byte).then_some(open),
            _ if depth == 0 && marks.contains(&byte) => return true,
            (_, b'"' | b'\'') => quote = Some(byte),
            (_, b'(' | b'[' | b'{') => depth += 1,
            (_, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    })
}

/// What is before and after the first of `marks`. With none, it is all before.
pub fn cut<'a>(text: &'a str, marks: &[u8]) -> (&'a str, &'a str) {
    let (before, after) = find(text, marks).map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
    (before.trim(), after.trim())
}

/// The parts between `marks`, without the empty ones.
pub fn split<'a>(mut text: &'a str, marks: &[u8]) -> Vec<&'a str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let (part, rest) = cut(text, marks);
        parts.extend((!part.is_empty()).then_some(part));
        text = rest;
    }
    parts
}

/// The name and arguments of the function that `text` starts with, and what follows it.
pub fn call(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = text.split_once('(')?;
    let (arguments, rest) = cut(rest, b")");
    Some((name.trim(), arguments, rest))
}

/// A number, where `100%` means `whole`.
pub fn number(text: &str, whole: f64) -> Option<f64> {
    let (digits, unit) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, whole / 100.0));
    Some(digits.parse::<f64>().ok()? * unit).filter(|number| number.is_finite())
}

/// An angle in any unit.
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

/// Each rule's selectors, or its `@` heading, and its block.
pub fn rules(mut sheet: &str) -> Vec<(&str, &str)> {
    let mut rules = Vec::new();
    while let Some(at) = find(sheet, b"{;") {
        let (heading, rest) = (sheet[..at].trim(), &sheet[at + 1..]);
        let (block, rest) = if sheet[at..].starts_with('{') { cut(rest, b"}") } else { ("", rest) };
        rules.push((heading, block));
        sheet = rest;
    }
    rules
}

/// Whether usvg matches `selector` as a browser does, with no pointer over the picture.
pub fn is_plain_selector(selector: &str) -> bool {
    const STATES: [&str; 6] = ["first-child", "hover", "active", "focus", "link", "visited"];
    let is_known = |after: &&str| {
        after
            .split(|letter: char| !letter.is_alphanumeric() && letter != '-')
            .next()
            .is_some_and(|name| STATES.contains(&name))
    };
    find(selector, b"~|&").is_none()
        && !["^=", "$=", "*=", "\\", "::"].iter().any(|mark| selector.contains(mark))
        && split(&format!("*{selector}"), b":").iter().skip(1).all(is_known)
}
