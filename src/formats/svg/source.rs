//! Turning an SVG file's bytes into XML that parses, and making small edits to that text.

use std::ops::Range;
use std::path::Path;

use encoding_rs::Encoding;
use usvg::roxmltree::{self, Document, Node};

use crate::cel::error::{Error, Result, plain};
use crate::cel::limits;
use crate::formats::{file, signature, text};

pub const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// Decompresses and decodes the file to XML text, keeping its line numbers.
pub fn text(path: &Path, bytes: &[u8]) -> Result<String> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let unpacked = file::read_up_to(flate2::read::MultiGzDecoder::new(bytes), limits::SVG_BYTES)
            .map_err(|error| {
                Error::input(path, format!("the compressed file is damaged or cut off: {}", plain(&error)))
            })?
            .ok_or_else(|| {
                Error::input(path, format!("it unpacks to more than the limit of {} MiB", limits::SVG_BYTES >> 20))
            })?;
        return plain_text(path, &unpacked);
    }
    plain_text(path, bytes)
}

/// The file's text up to the end of its root's opening tag, with that tag closed.
pub fn root_alone(path: &Path, bytes: &[u8]) -> Result<String> {
    let text = text(path, bytes)?;
    let root = measure(path, &text)?;
    Ok(format!("{}/>", text[..root.end].trim_end_matches(['>', '/'])))
}

fn plain_text(path: &Path, bytes: &[u8]) -> Result<String> {
    if let Some(cause) = signature::misread(path, bytes) {
        return Err(Error::input(path, cause));
    }
    let padding = |byte: &u8| matches!(byte, 0 | 0xef | 0xbb | 0xbf | 0xfe | 0xff) || byte.is_ascii_whitespace();
    match bytes.iter().find(|byte| !padding(byte)) {
        None => return Err(Error::input(path, "the file is empty")),
        Some(b'<') => {}
        Some(_) if path.with_extension("").extension().is_some_and(|inner| inner == "toml") => {
            return Err(Error::input(path, "a scene's name must end in .toml, with nothing after"));
        }
        Some(_) => return Err(Error::input(path, "this is not an SVG file: it does not start with \"<\"")),
    }
    let mut text = text::decode_commented(path, bytes, declared_encoding(bytes), ["<!--", "-->"])?;
    let root = measure(path, &text)?;
    declare_namespaces(&mut text, root);
    Ok(text)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declaration = head.trim_start().strip_prefix("<?xml")?.split("?>").next()?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

/// Refuses text that would nest or expand past the limits, and finds the root's opening tag.
///
/// This comes before the XML parser, which recurses and expands entities as it goes.
fn measure(path: &Path, text: &str) -> Result<Range<usize>> {
    let refuse = |at: usize, cause: String| Error::input_at(path, text::line_at(text, at), cause);
    let (mut at, mut depth, mut elements) = (0, 0, 0);
    let mut root = None;
    let mut entities: Vec<(String, usize)> = Vec::new();
    while let Some(start) = text[at..].find('<').map(|offset| at + offset) {
        let rest = &text[start..];
        let through = |end: &str| rest.find(end).map_or(rest.len(), |offset| offset + end.len());
        let tag = &rest[..match rest.as_bytes() {
            [_, b'!', b'-', b'-', ..] => through("-->"),
            [_, b'!', b'[', ..] => through("]]>"),
            [_, b'?', ..] => through("?>"),
            _ => tag_length(rest),
        }];
        at = start + tag.len();
        if let Some(entity) = tag.strip_prefix("<!ENTITY") {
            let name = entity.split_whitespace().next().unwrap_or_default();
            if entities.len() == limits::SVG_ENTITIES {
                return Err(refuse(
                    start,
                    format!("there are more entities than the limit of {}", limits::SVG_ENTITIES),
                ));
            }
            if entity.contains('&') && entity.split('&').skip(1).any(|after| !is_plain_reference(after)) {
                return Err(refuse(start, format!("the entity \"{name}\" is built from other entities")));
            }
            if entity.matches('<').count() > limits::SVG_NESTING {
                return Err(refuse(
                    start,
                    format!("the entity \"{name}\" holds more than {} elements", limits::SVG_NESTING),
                ));
            }
            entities.push((format!("&{name};"), tag.len()));
        } else if tag.starts_with("</") {
            depth -= usize::from(depth > 0);
        } else if !tag.starts_with("<!") && !tag.starts_with("<?") {
            root.get_or_insert(start..at);
            elements += 1;
            depth += usize::from(!tag.ends_with("/>"));
            if depth > limits::SVG_NESTING {
                return Err(refuse(start, format!("elements nest deeper than the limit of {}", limits::SVG_NESTING)));
            }
            if elements > limits::SVG_ELEMENTS {
                return Err(refuse(
                    start,
                    format!("there are more elements than the limit of {}", limits::SVG_ELEMENTS),
                ));
            }
        }
    }
    if !entities.is_empty() {
        let longest = entities.iter().map(|(_, bytes)| *bytes).max().unwrap_or(0);
        let references = text.split('&').skip(1).filter(|after| !is_plain_reference(after)).count();
        if references.saturating_mul(longest) > limits::SVG_BYTES {
            return Err(Error::input(
                path,
                format!("its entities expand past the limit of {} MiB", limits::SVG_BYTES >> 20),
            ));
        }
    }
    root.ok_or_else(|| Error::input(path, "this is not an SVG file, or it is cut off: there is no <svg> element"))
}

/// Whether the text after an `&` is a reference to a single character, and not to a declared entity.
fn is_plain_reference(after: &str) -> bool {
    ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|plain| after.starts_with(plain))
}

/// The length in bytes of the tag that `rest` starts with. A DOCTYPE ends where its declarations begin.
fn tag_length(rest: &str) -> usize {
    let mut quote = None;
    for (offset, byte) in rest.bytes().enumerate() {
        match (quote, byte) {
            (None, b'>' | b'[') => return offset + 1,
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    rest.len()
}

/// Adds the namespaces that a file leaves to its DTD. Browsers apply those, and the parser does not.
fn declare_namespaces(text: &mut String, root: Range<usize>) {
    let (prolog, tag) = (&text[..root.start], &text[root.clone()]);
    let Some(name_length) = tag.find(|letter: char| letter.is_whitespace() || "/>".contains(letter)) else { return };
    let words: Vec<_> = prolog.split_whitespace().collect();
    let from_dtd = words.windows(4).filter(|words| words[0].starts_with("xmlns") && words[2] == "#FIXED");
    let from_dtd = from_dtd.filter_map(|words| Some((words[0], words[3].split(['"', '\'']).nth(1)?)));
    let mut declared: Vec<_> = tag.split(|letter: char| letter.is_whitespace() || letter == '=').collect();
    let mut added = String::new();
    for (name, uri) in from_dtd.take(64) {
        if !declared.contains(&name) {
            declared.push(name);
            added += &format!(" {name}=\"{uri}\"");
        }
    }
    text.insert_str(root.start + name_length, &added);
}

/// Parses text from [`text`], and checks that it is SVG.
pub fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<'a>> {
    use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        nodes_limit: 4 * limits::SVG_ELEMENTS as u32,
        ..Default::default()
    };
    let xml = Document::parse_with_options(text, options).map_err(|error| match error {
        UnexpectedEndOfStream | UnclosedRootNode => {
            Error::input_at(path, text::line_at(text, text.trim_end().len()), "the file is cut off before </svg>")
        }
        _ => {
            // Drop the position from the message, since its column would count the namespaces that were added.
            let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
            let line = text.lines().nth((error.pos().row as usize).saturating_sub(1)).unwrap_or_default();
            let cause = text::lookalike(line).filter(|_| !cause.is_ascii()).unwrap_or(cause);
            Error::input_at(path, error.pos().row as usize, format!("this is not well-formed SVG: {cause}"))
        }
    })?;
    let root = xml.root_element();
    if !root.has_tag_name((SVG_NAMESPACE, "svg")) {
        let cause = match root.tag_name().name() {
            "svg" => format!("<svg> needs xmlns=\"{SVG_NAMESPACE}\""),
            name => format!("it holds <{name}>, not <svg>"),
        };
        return Err(Error::input_at(path, line_of(root), format!("this is not an SVG file: {cause}")));
    }
    Ok(xml)
}

/// The line on which an element opens.
pub fn line_of(node: Node) -> usize {
    text::line_at(node.document().input_text(), node.range().start)
}

/// The name of an SVG element; `None` for text, comments and other programs' elements.
pub fn svg_name<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    (node.tag_name().namespace() == Some(SVG_NAMESPACE)).then(|| node.tag_name().name())
}

/// A list of changes to the text that a document was parsed from. They must not overlap.
#[derive(Clone, Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn replace(&mut self, range: Range<usize>, with: String) {
        self.0.push((range, with));
    }

    pub fn remove_attribute(&mut self, node: Node, name: &str) {
        self.0.extend(node.attribute_node(name).map(|attribute| (attribute.range(), String::new())));
    }

    /// Adds or replaces an attribute. `value` must need no XML escaping.
    pub fn set_attribute(&mut self, node: Node, name: &str, value: &str) {
        self.remove_attribute(node, name);
        let tag = &node.document().input_text()[node.range()];
        let after_name =
            node.range().start + tag.find(|letter: char| letter.is_whitespace() || "/>".contains(letter)).unwrap_or(0);
        self.replace(after_name..after_name, format!(" {name}=\"{value}\""));
    }

    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        // Each use of an entity asks for the same edits to its text.
        self.0.dedup_by(|a, b| a.0 == b.0 && !a.0.is_empty());
        let mut edited = String::with_capacity(text.len());
        let mut at = 0;
        for (range, with) in &self.0 {
            edited += &text[at..range.start.max(at)];
            edited += with;
            at = range.end.max(at);
        }
        edited + &text[at..]
    }
}

/// The most warnings that checking and restyling one file's XML may give.
pub const MAX_WARNINGS: usize = 20;
