//! What differs between the coders of a comparison, and how much of the gap between them is only shrinkage.

use crate::catalogue;
use crate::coding::{K, LAMBDA, METHOD, Method, REFIT};
use crate::data::STRIDE;
use crate::figures::Ink;
use crate::jobs::Outcome;
use crate::settings::{Settings, Spec};

/// A gap of fewer decibels than this would be printed as zero.
const LEVEL: f64 = 0.05;
/// Two coders count as equally sparse unless one has this many times the other's non-zeros.
const DENSER: f64 = 1.05;

/// How one coder of a comparison is named and coloured in panes, legends and figures.
#[derive(Debug, Clone, PartialEq)]
pub struct Label {
    /// The method's name, with a number added if an earlier coder has the same method.
    pub name: String,
    /// The name as a file has it.
    pub file_stem: String,
    /// Whether it is refitted, and whatever else sets it apart from the others, each in a few words.
    pub details: Vec<String>,
    /// The colour of its curves.
    pub ink: Ink,
}

impl Label {
    /// Labels each coder, which is given as the name of its dictionary and its settings.
    pub fn all(coders: &[(&str, &Settings)]) -> Vec<Self> {
        let all: Vec<_> = coders.iter().map(|(_, settings)| *settings).collect();
        let methods: Vec<Method> = all.iter().map(|settings| settings.get(&METHOD)).collect();
        // A method keeps its own colour the first time. Later it takes one that no other coder here has.
        let mut spare_inks = [Ink::Purple, Ink::Green, Ink::Vermilion, Ink::Yellow, Ink::Blue, Ink::Orange]
            .into_iter()
            .filter(|ink| methods.iter().all(|&method| Ink::Of(method).rgb(true) != ink.rgb(true)));
        let label = |(index, &(dictionary, settings)): (usize, &(&str, &Settings))| {
            let method = methods[index];
            let refit =
                method.refits(settings).map(|refits| if refits { "refitted" } else { "not refitted" });
            let dictionary = coders.iter().any(|(other, _)| *other != dictionary).then_some(dictionary);
            let own = differences(settings, &all)
                .into_iter()
                .map(|spec| catalogue::named_label(spec, settings.value(spec)));
            let details = dictionary.into_iter().chain(refit).map(str::to_owned).chain(own).collect();
            let number = methods[..=index].iter().filter(|&&earlier| earlier == method).count();
            let numbered = |name: &str, gap: char| {
                if number > 1 { format!("{name}{gap}{number}") } else { name.to_owned() }
            };
            let ink = if number > 1 { spare_inks.next().unwrap_or(Ink::Grey) } else { Ink::Of(method) };
            Self {
                name: numbered(method.label(), ' '),
                file_stem: numbered(method.name(), '-'),
                details,
                ink,
            }
        };
        coders.iter().enumerate().map(label).collect()
    }

    /// The name and the details together, as in `LARS (not refitted)`.
    pub fn in_full(&self) -> String {
        if self.details.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.details.join(", "))
        }
    }
}

/// The settings that set one coder apart from `all` the coders of a comparison, leaving out the method and the refit.
/// A setting does so if another coder has it at another value, or if it is not at its default and some coder lacks it.
pub fn differences(own: &Settings, all: &[&Settings]) -> Vec<&'static Spec> {
    let specs_of = |settings: &Settings| {
        let method = settings.get(&METHOD);
        let is_matched_to_k = method.is_l1() && settings.get(&LAMBDA).is_none();
        let mut specs = [method.settings().concat(), vec![&STRIDE.spec]].concat();
        specs.retain(|spec| **spec != REFIT.spec);
        specs.extend(is_matched_to_k.then_some(&K.spec));
        specs
    };
    let sets_apart = |&spec: &&'static Spec| {
        let value = own.value(spec);
        all.iter().any(|other| {
            if specs_of(other).contains(&spec) { other.value(spec) != value } else { value != spec.default }
        })
    };
    specs_of(own).into_iter().filter(sets_apart).collect()
}

/// One sentence on the gap between two of the `results`: how much of it is shrinkage, and how much the choice of
/// atoms. It takes the first coder, and the first other one that shrinks, or else the second. It is `None` unless both
/// have a score.
pub fn verdict(results: &[(&str, &Outcome)]) -> Option<String> {
    let (first, others) = results.split_first()?;
    let second = others.iter().find(|(_, outcome)| outcome.psnr_refitted.is_some()).or(others.first())?;
    let psnr = |(_, outcome): &(&str, &Outcome)| {
        outcome.quality.map(|quality| quality.psnr).filter(|psnr| psnr.is_finite())
    };
    let gap = psnr(first)? - psnr(second)?;
    let [(leader, ahead), (trailer, behind)] = if gap >= 0.0 { [first, second] } else { [second, first] };
    let refitted = |outcome: &Outcome| Some(outcome.psnr_refitted.unwrap_or(outcome.quality?.psnr));
    let choice = Some(refitted(ahead)? - refitted(behind)?).filter(|choice| choice.is_finite())?;
    // The parts are rounded first, so that the figures in the sentence add up.
    let [gap, choice] = [gap.abs(), choice].map(|decibels| (10.0 * decibels).round() / 10.0);
    let shrinkage = gap - choice;
    let cause = other_causes(ahead, behind);
    let lead = if gap < LEVEL {
        format!("{leader} and {trailer} are level")
    } else {
        format!("{leader} leads {trailer} by {gap:.1} dB")
    };
    Some(match () {
        _ if ahead.psnr_refitted.is_none() && behind.psnr_refitted.is_none() && gap < LEVEL => {
            format!("{lead}.")
        }
        _ if ahead.psnr_refitted.is_none() && behind.psnr_refitted.is_none() => {
            format!("{lead}: neither shrinks, so all of that is {cause}.")
        }
        _ if choice.abs() < LEVEL => {
            format!("{lead}, and with both refitted they are level: any gap is shrinkage.")
        }
        _ if choice < 0.0 => {
            format!(
                "{lead}, but only through shrinkage: with both refitted {trailer} leads by {:.1} dB, from {cause}.",
                -choice
            )
        }
        _ if gap < LEVEL => {
            format!("{lead}, but with both refitted {leader} leads by {choice:.1} dB, from {cause}.")
        }
        _ if shrinkage < 0.0 => {
            format!("{lead}, and by {choice:.1} dB with both refitted, from {cause}.")
        }
        _ => format!(
            "{lead}: {shrinkage:.1} dB of that is shrinkage, which a refit undoes, and {choice:.1} dB is {cause}."
        ),
    })
}

/// What can account for a gap that is left after both coders have been refitted.
fn other_causes(one: &Outcome, other: &Outcome) -> String {
    let [sparser, denser] = [f64::min, f64::max].map(|pick| pick(one.mean_nonzeros, other.mean_nonzeros));
    let causes = [
        (one.model().dictionary.atoms() != other.model().dictionary.atoms(), "the dictionary"),
        (denser > DENSER * sparser, "the number of non-zeros"),
        (one.stride() != other.stride(), "the stride"),
    ];
    let causes: Vec<_> = causes.into_iter().filter(|(differs, _)| *differs).map(|(_, cause)| cause).collect();
    if causes.is_empty() {
        "the choice of atoms".to_owned()
    } else {
        format!("{} and the choice of atoms", causes.join(", "))
    }
}
