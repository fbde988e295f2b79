//! JSON that a person can read, and that reads back exactly.

use nalgebra::{DMatrix, Scalar};
use serde_json::Value;

use super::disk;
use super::json_syntax::check_count;
use crate::error::Result;
use crate::limits;
use crate::number::Rational;

/// Refuses the text of a file that the reader's limits would not let it read again.
pub(super) fn check_readable(text: &str) -> Result<()> {
    let longest = text.split(['"', ',', '\n']).map(str::len).max().unwrap_or(0);
    limits::at_most(longest, limits::NUMBER_DIGITS, "characters in a number", "round it")
        .and(disk::check_size(text.len() as u64, "bytes in a file"))
        .and(check_count(text))
}

/// A small whole number as itself, and any other as a string that holds its fraction.
pub(super) fn exact_number(number: &Rational) -> Value {
    let text = number.to_string();
    text.parse::<i32>().map_or_else(|_| text.into(), Value::from)
}

/// A matrix as a list of its rows.
pub(super) fn rows<T: Scalar>(matrix: &DMatrix<T>, number: &impl Fn(&T) -> Value) -> Value {
    matrix.row_iter().map(|row| row.iter().map(number).collect::<Value>()).collect()
}

/// Indented JSON with each innermost list, such as a matrix row, on one line. It ends in a newline.
pub fn json_text(value: &Value) -> String {
    indented(value, 0) + "\n"
}

pub(super) fn indented(value: &Value, level: usize) -> String {
    let block = |open: char, lines: Vec<String>, close: char| {
        let margin = "  ".repeat(level);
        format!("{open}\n{margin}  {}\n{margin}{close}", lines.join(&format!(",\n{margin}  ")))
    };
    match value {
        Value::Array(items) if items.iter().any(|item| item.is_array() || item.is_object()) => {
            block('[', items.iter().map(|item| indented(item, level + 1)).collect(), ']')
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) if !members.is_empty() => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(&**key), indented(value, level + 1))
            };
            block('{', members.iter().map(member).collect(), '}')
        }
        other => other.to_string(),
    }
}

/// The name, as an option, and the text of each field of `options` that is neither unset nor off.
pub(crate) fn given_fields(options: &impl serde::Serialize) -> Vec<(String, String)> {
    let Ok(Value::Object(fields)) = serde_json::to_value(options) else { return Vec::new() };
    let words = |(name, value): (String, Value)| {
        let values = match value {
            Value::Null | Value::Bool(false) => Vec::new(),
            Value::Array(values) => values,
            value => vec![value],
        };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        (!values.is_empty())
            .then(|| (name.replace('_', "-"), Vec::from_iter(values.iter().map(text)).join(" + ")))
    };
    fields.into_iter().filter_map(words).collect()
}
