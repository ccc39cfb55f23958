//! Numbers as they are written on screen and in figures.

/// Formats a number with three significant digits, or with two and an exponent if it is very small or very large.
pub fn figure(number: f64) -> String {
    // The number is rounded before its digits are counted, or 0.009999 would get one digit too many.
    match format!("{number:.2e}").parse().map_or(f64::NAN, f64::abs) {
        0.0 => "0".to_owned(),
        size if (1e-3..1e5).contains(&size) => {
            format!("{number:.*}", (2.0 - size.log10().floor()).max(0.0) as usize)
        }
        _ => format!("{number:.1e}"),
    }
}

/// Formats the number at a tick of an axis as briefly as possible.
pub fn tick(number: f64) -> String {
    // Rounding to `f32` removes the error that adding up the tick spacing leaves in the last digits.
    let number = number as f32;
    if number == 0.0 || (1e-2..1e5).contains(&number.abs()) {
        format!("{number}")
    } else {
        format!("{number:e}")
    }
}

/// Formats the change from `old` to `new` as a percentage with its sign, or as a factor if it is very large.
pub fn change(old: f64, new: f64) -> String {
    match 100.0 * (new / old - 1.0) {
        _ if old == new => "±0%".to_owned(),
        percent if percent.abs() < 9.95 => format!("{percent:+.1}%").replace('-', "−"),
        percent if percent < 900.0 => format!("{percent:+.0}%").replace('-', "−"),
        percent if percent.is_finite() => format!("× {}", figure(new / old)),
        _ => format!("{} → {}", figure(old), figure(new)),
    }
}

/// Formats a PSNR, which is infinite for an exact result.
pub fn decibels(psnr: f64) -> String {
    if psnr.is_finite() { format!("{psnr:.1} dB") } else { "exact".to_owned() }
}

/// Formats a count with commas between the thousands.
pub fn count(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Formats a time in milliseconds, seconds or minutes, whichever suits its length.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.1} ms", 1e3 * seconds),
        ..0.9995 => format!("{:.0} ms", 1e3 * seconds),
        ..100.0 => format!("{seconds:.1} s"),
        _ => format!("{:.1} min", seconds / 60.0),
    }
}

/// A count of things: "1 image", "2 images".
pub fn plural(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}
