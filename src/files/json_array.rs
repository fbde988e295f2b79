//! Nested JSON lists, read straight into the number type that is wanted.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::array::{Array, Width, number, position};
use super::json_syntax::{check_count, commas, quote_infinities, syntax_error};
use crate::error::{Error, Result};
use crate::number::Real;

/// One more than any key takes, so that a list too many is refused by its shape.
const AXES: usize = 4;

/// A text that holds one array.
pub(super) fn read<T: Real>(text: &str, width: Width) -> Result<Array<T>> {
    check_count(text)?;
    let text = quote_infinities(text);
    array(serde_json::from_str(&text).map_err(|error| syntax_error(&text, &error))?, width)
}

/// A number, or lists of them nested evenly. The text is valid JSON, so its brackets are all that is left to follow.
pub(super) fn array<T: Real>(raw: &RawValue, width: Width) -> Result<Array<T>> {
    let text = raw.get();
    let opening = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    let rank = opening.take_while(|byte| *byte == b'[').count();
    if rank == 0 {
        let short = ShortDecimal::at_start(text.as_bytes());
        return short.map_or_else(|| leaf(text), |short| Ok(short.value())).map(Array::scalar);
    }
    if rank > AXES {
        return Err(Error::input(format!("its lists are nested {rank} deep; remove the outer ones")));
    }
    // The capacity is exact for a small task, of which a file can hold millions. Long lists are not yet checked.
    let mut array = Array::new(Vec::new(), Vec::with_capacity(1 + commas(text).min(1024)));
    // The length of each axis, the position on each axis, the number of open lists, and the next byte to read.
    let (mut lengths, mut at, mut open, mut next) = ([None; AXES], [0; AXES], 0, 0);
    while let Some(byte) = text.as_bytes().get(next) {
        match byte {
            _ if is_separator(*byte) => {}
            b'[' if open < rank => (at[open], open) = (0, open + 1),
            b']' => {
                open -= 1;
                check_length(&at[..open], at[open], *lengths[open].get_or_insert(at[open]))?;
                if open + 1 == rank {
                    width.check(at[open])?;
                }
                if open > 0 {
                    at[open - 1] += 1;
                }
            }
            _ if open < rank => {
                return Err(Error::input(format!(
                    "{} is not a list, as the first is",
                    position(&at[..open])
                )));
            }
            _ => {
                let (entries, bytes) = push_row(&mut array, &text[next..], width, &at[..rank - 1])?;
                at[rank - 1] = entries;
                next += bytes - 1;
            }
        }
        next += 1;
    }
    Ok(Array { shape: lengths.into_iter().flatten().collect(), ..array })
}

/// Appends the entries of one innermost list. `text` starts at its first entry, and `at` is its position, for messages.
/// It gives the number of entries, and the number of bytes before the list's closing bracket.
fn push_row<T: Real>(array: &mut Array<T>, text: &str, width: Width, at: &[usize]) -> Result<(usize, usize)> {
    let (bytes, most, mut count, mut next) = (text.as_bytes(), width.most(), 0, 0);
    while bytes.get(next).is_some_and(|byte| *byte != b']') {
        let short = ShortDecimal::at_start(&bytes[next..]);
        let length = short.as_ref().map_or_else(|| first_value(&text[next..]).len(), |short| short.length);
        match short {
            // Past its limit a row is only counted, so that the refusal can give its length.
            _ if count >= most => {}
            Some(short) => array.entries.push(short.value()),
            None => array
                .push(&text[next..][..length], width, leaf)
                .map_err(|error| error.at(position(&[at, &[count]].concat())))?,
        }
        (count, next) = (count + 1, next + length);
        while bytes.get(next).copied().is_some_and(is_separator) {
            next += 1;
        }
    }
    Ok((count, next))
}

/// The value at the start of `rest`, which is the rest of a list.
fn first_value(rest: &str) -> &str {
    if rest.starts_with(['"', '[', '{']) {
        let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
        return value.map_or(rest, RawValue::get);
    }
    &rest[..rest.bytes().position(ends_value).unwrap_or(rest.len())]
}

/// A number without an exponent, whose digits and power of ten are both exact as floats. So one division gives
/// the nearest float, and that is 0 or 1 only if the number is.
struct ShortDecimal {
    digits: i64,
    power_of_ten: i64,
    /// The number of bytes in its text.
    length: usize,
}

impl ShortDecimal {
    /// Every whole number of 15 digits is exact as a float.
    const LONGEST: usize = 15;

    #[inline(always)]
    fn at_start(rest: &[u8]) -> Option<Self> {
        let is_negative = rest.first() == Some(&b'-');
        let (mut digits, mut power_of_ten, mut length) = (0, 1, usize::from(is_negative));
        let within = &rest[..rest.len().min(Self::LONGEST)];
        while let Some(byte @ b'0'..=b'9') = within.get(length) {
            (digits, length) = (10 * digits + i64::from(byte - b'0'), length + 1);
        }
        if within.get(length) == Some(&b'.') {
            length += 1;
            while let Some(byte @ b'0'..=b'9') = within.get(length) {
                (digits, length) = (10 * digits + i64::from(byte - b'0'), length + 1);
                power_of_ten *= 10;
            }
        }
        let digits = if is_negative { -digits } else { digits };
        rest.get(length).is_none_or(|byte| ends_value(*byte)).then_some(Self { digits, power_of_ten, length })
    }

    fn value<T: Real>(&self) -> T {
        if self.power_of_ten == 1 {
            T::whole(self.digits)
        } else {
            T::fraction(self.digits, self.power_of_ten)
        }
    }
}

/// Whether `byte` is a comma or white space. Valid JSON has no other control characters.
fn is_separator(byte: u8) -> bool {
    byte == b',' || byte <= b' '
}

fn ends_value(byte: u8) -> bool {
    is_separator(byte) || byte == b']'
}

fn leaf<T: Real>(raw: &str) -> Result<T> {
    match raw.as_bytes() {
        [b'"', ..] => number(&serde_json::from_str::<String>(raw).unwrap_or_default()),
        [b'[', ..] => Err(Error::input("it is a list, but the first entry is a number; nest them evenly")),
        [b'{', ..] => Err(Error::input("it is an object; give numbers in lists")),
        _ => number(raw),
    }
}

/// Refuses the list `at` a position if its `length` is not that of the `first` on its axis.
fn check_length(at: &[usize], length: usize, first: usize) -> Result<()> {
    if length == first {
        return Ok(());
    }
    let (this, other) = (position(at), position(&[0; AXES][..at.len()]));
    Err(Error::input(format!(
        "{this} has {length} entries, but {other} has {first}; give them the same length"
    )))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::number::Rational;
    use crate::testing::config;

    proptest! {
        #![proptest_config(config(200))]

        /// The lengths lie on both sides of the longest short decimal.
        #[test]
        fn each_entry_is_what_its_text_gives_alone(
            rows in vec(vec(r#"-?(0|[1-9][0-9]{0,9})(\.[0-9]{1,9})?(e-?[0-9])?|"[1-9]/[1-9]""#, 3), 2),
            gap in "[ \t\r\n]{0,2}",
        ) {
            let list = |items: &[String]| format!("[{gap}{}{gap}]", items.join(&format!("{gap},{gap}")));
            let text = list(&rows.iter().map(|row| list(row)).collect::<Vec<_>>());
            let alone = || rows.iter().flatten().map(|entry| entry.trim_matches('"'));
            let floats = Array::new(vec![2, 3], alone().map(|entry| Real::parse(entry).unwrap()).collect());
            prop_assert_eq!(read::<f64>(&text, Width::Any).unwrap(), floats);
            let exact = Array::new(vec![2, 3], alone().map(|entry| Real::parse(entry).unwrap()).collect());
            prop_assert_eq!(read::<Rational>(&text, Width::Any).unwrap(), exact);
            for (entry, alone) in rows.iter().flatten().zip(alone()) {
                prop_assert_eq!(read::<f64>(entry, Width::Any).unwrap(), Array::scalar(Real::parse(alone).unwrap()));
                prop_assert_eq!(read::<Rational>(entry, Width::Any).unwrap(), Array::scalar(Real::parse(alone).unwrap()));
            }
        }
    }

    #[test]
    fn uneven_lists_are_refused_at_their_place() {
        for (text, message) in [
            ("[[1, 2], [3]]", "[1] has 1 entries, but [0] has 2"),
            ("[[[1], [2]], [[3]]]", "[1] has 1 entries, but [0] has 2"),
            ("[[1], 2]", "[1] is not a list"),
            ("[[1], [2, [3, \"]\"]]]", "[1][1]: it is a list"),
            ("[1, {\"a\": [2]}]", "[1]: it is an object"),
            ("[1, \"2],[3\"]", "[1]: `2],[3` is not a number"),
            ("[1, null]", "[1]: `null` is not a number"),
        ] {
            let error = read::<Rational>(text, Width::Any).unwrap_err().to_string();
            assert!(error.starts_with(message), "{text}: {error}");
        }
    }
}
