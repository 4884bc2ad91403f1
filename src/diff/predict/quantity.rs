//! Kubernetes quantities, which the server respells: `0.5` comes back as `500m`.

use serde_json::Value;

/// Maps of quantities, and single fields that hold one. Elsewhere `1` and `1.0` are different strings.
const MAPS: &[&str] = &[
    "limits",
    "requests",
    "hard",
    "capacity",
    "overhead",
    "podFixed",
    "max",
    "min",
    "default",
    "defaultRequest",
    "maxLimitRequestRatio",
    "target",
];
const FIELDS: &[&str] = &["sizeLimit", "divisor"];

pub fn is_expected(parent: &str, name: &str) -> bool {
    MAPS.contains(&parent) || (FIELDS.contains(&name) && parent != "data")
}

pub fn are_equal(a: &Value, b: &Value) -> bool {
    nanos(a).is_some_and(|a| Some(a) == nanos(b))
}

fn nanos(value: &Value) -> Option<i128> {
    let text = value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))?;
    let end = text.find(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).unwrap_or(text.len());
    let (number, suffix) = text.split_at(end);
    let place = |suffixes: &[&str]| suffixes.iter().zip(0i32..).find(|(known, _)| **known == suffix).map(|(_, at)| at);
    let (twos, tens) = match (
        place(&["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]),
        place(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]),
    ) {
        (Some(at), _) => (10 * at, 0),
        (_, Some(at)) => (0, 3 * at - 9),
        _ => (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(1 << twos)?;
    let tens = tens.checked_add(9)?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10i128.checked_pow(tens.unsigned_abs())?;
    // The server rounds up what is finer than a nano.
    if tens < 0 { Some(digits / scale + (digits % scale).signum()) } else { digits.checked_mul(scale) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        let same =
            json!([[0.5, "500m"], [1, "1"], ["1024Mi", "1Gi"], ["1.5Gi", "1536Mi"], ["1e3", "1k"], ["1E", "1e18"]]);
        let other = json!([["1G", "1Gi"], ["1m", "1M"], ["", ""], ["x", "x"], ["1e2147483647", "1"], [true, true]]);
        assert!(same.as_array().unwrap().iter().all(|pair| are_equal(&pair[0], &pair[1])));
        assert!(!other.as_array().unwrap().iter().any(|pair| are_equal(&pair[0], &pair[1])));
    }
}
