//! What each page of each lesson claims, held against the engine on that page's own scene.

use std::sync::Arc;

use atomscope::Cancel;
use atomscope::coding::{Event, SolverState};
use atomscope::data::Quality;
use atomscope::documents::{Lesson, Page};
use atomscope::files::{SAMPLES, Source};
use atomscope::jobs::{
    Atoms, Comparison, Degradation, Entrant, Outcome, Penalty, Plane, Problem, SignalLocation, Subject, Task,
    Trace, Training,
};
use atomscope::learning::Start;

use crate::support::*;

struct Scene<'a> {
    page: &'a Page,
    training: Training,
}

impl Scene<'_> {
    fn trace(&self, coder: usize) -> Trace {
        let (model, image) =
            (self.training.trainer.model(), Source::Sample(SAMPLES[0]).open_picture().unwrap());
        let spot = self.page.patch.map_or(SignalLocation::default(), SignalLocation::Point);
        let subject = Subject::at(spot, Some(&image), model, self.training.trainer.data()).unwrap();
        Trace::new(
            model,
            &self.page.settings.clone().overlaid(&self.page.coders[coder]),
            subject.signal,
            &Cancel::default(),
        )
        .unwrap()
    }

    fn problem(&self) -> Problem {
        let damage = Degradation {
            task: self.page.task.unwrap_or(Task::Rebuild),
            settings: self.page.damage(),
            strokes: Vec::new(),
            mask: None,
        };
        Problem::new(Source::Sample(SAMPLES[0]).open_picture().unwrap(), &damage).unwrap()
    }

    fn outcome(&self, coder: usize, fixed: Option<Start>, changed: &str) -> Outcome {
        let atoms = fixed.map_or(Atoms::Given(self.training.trainer.model().clone()), Atoms::Fixed);
        let settings =
            self.page.settings.clone().overlaid(&self.page.coders[coder]).overlaid(&settings(changed));
        finished(
            Comparison::new(Arc::new(self.problem()), Entrant { atoms, settings }, &Cancel::default())
                .unwrap(),
        )
    }

    fn psnr(&self, coder: usize) -> f64 {
        psnr(self.outcome(coder, None, ""))
    }

    fn plane(&self, penalty: Penalty) -> ([f32; 2], f32) {
        let plane = Plane { penalty, ..self.page.plane.clone() };
        let best = plane.solve().unwrap().best;
        (best, (ndarray::aview1(&best).dot(&plane.atoms()) - ndarray::aview1(&plane.signal)).pow2().sum())
    }

    fn found_after(&self, steps: usize) -> usize {
        let mut training = self.training.clone();
        (0..steps).for_each(|_| training.step(&Cancel::default()).unwrap());
        training.recovery().unwrap().found
    }
}

fn psnr(outcome: Outcome) -> f64 {
    outcome.quality.unwrap().psnr
}

fn violators(trace: &Trace, at: usize) -> f64 {
    trace.violations(at).iter().filter(|&&size| size > 0.01).count() as f64
}

fn iterations(trace: &Trace) -> f64 {
    trace
        .steps
        .iter()
        .rev()
        .find_map(|step| {
            if let SolverState::Iterations(done) = step.solver_state { Some(done as f64) } else { None }
        })
        .unwrap()
}

/// A claim: words from a page's text, and numbers from that page's scene that are in rising order if it is true.
type Claim = (&'static str, fn(&Scene<'_>) -> Vec<f64>);

const CLAIMS: &[Claim] = &[
    ("Four of them, each with a weight, leave less than a fifth", |scene| {
        vec![scene.trace(0).errors[4] / scene.trace(0).errors[0], 0.2]
    }),
    ("the score rises from one pane to the next", |scene| vec![25.0, scene.psnr(0), scene.psnr(1)]),
    ("do better than noise. Atoms learned from photographs do better still", |scene| {
        [Some(Start::Noise), Some(Start::Dct), None].map(|fixed| psnr(scene.outcome(0, fixed, ""))).to_vec()
    }),
    ("z₂ is exactly zero", |scene| {
        vec![scene.plane(Penalty::L1).0[1].abs().into(), 1e-30, scene.plane(Penalty::L1).0[0].into()]
    }),
    ("Both coefficients shrink, but neither is zero", |scene| {
        let (best, exact) = (scene.plane(Penalty::L2).0, scene.page.plane.solve().unwrap().exact.unwrap());
        vec![0.05, best[0].min(best[1]).into(), (best[0] / exact[0]).max(best[1] / exact[1]).into(), 1.0]
    }),
    ("keeps the same atom as L1 but does not shrink it, so its error is lower", |scene| {
        let [(best, error), (_, of_l1)] = [Penalty::L0, Penalty::L1].map(|penalty| scene.plane(penalty));
        vec![best[1].abs().into(), 1e-30, error.into(), of_l1.into()]
    }),
    ("dozens of bars stick out", |scene| vec![24.0, violators(&scene.trace(0), 0)]),
    ("bar sits exactly on the edge", |scene| {
        let Event::Solved(atom) = scene.trace(0).steps[1].event else { panic!("SMO solves for an atom") };
        vec![
            (scene.trace(0).negative_gradient(1)[atom].abs() - scene.trace(0).lambda.unwrap()).abs().into(),
            1e-4,
        ]
    }),
    ("far fewer bars stick out than before", |scene| {
        vec![violators(&scene.trace(0), 1), 0.7 * violators(&scene.trace(0), 0)]
    }),
    ("in far fewer steps", |scene| vec![3.0 * scene.trace(1).last() as f64, scene.trace(0).last() as f64]),
    ("agree to within a percent", |scene| {
        vec![0.99, scene.trace(0).errors.last().unwrap() / scene.trace(1).errors.last().unwrap(), 1.01]
    }),
    ("never exactly zero for any atom, while most of the final code is", |scene| {
        let trace = scene.trace(0);
        vec![
            0.0,
            trace.guess.as_ref().unwrap().fold(1.0, |least: f32, guess| least.min(*guess)).into(),
            trace.terms(trace.last()).len() as f64,
            128.0,
        ]
    }),
    ("uses more atoms than the plain lasso", |scene| {
        [1, 0].map(|coder| scene.trace(coder)).map(|trace| trace.terms(trace.last()).len() as f64).to_vec()
    }),
    ("It has fallen since the start, but it does not reach zero", |scene| {
        let points = &scene.training.past.history.points;
        vec![
            0.1 * points[0].1.score.encoder_term,
            points[1].1.score.encoder_term,
            points[0].1.score.encoder_term,
        ]
    }),
    ("half the atoms are gone within five iterations", |scene| {
        vec![scene.trace(0).terms(5).len() as f64, 128.5]
    }),
    ("under a quarter of the iterations", |scene| {
        vec![4.0 * iterations(&scene.trace(1)), iterations(&scene.trace(0))]
    }),
    ("four steps make the error over a hundred times larger", |scene| {
        vec![100.0 * scene.trace(0).errors[0], scene.trace(0).errors[4]]
    }),
    ("The penalty is still above zero there, so the four weights are shrunken", |scene| {
        let trace = scene.trace(0);
        let (terms, gradient) = (trace.terms(trace.last()), trace.negative_gradient(trace.last()));
        vec![
            0.1,
            terms.iter().map(|&(atom, value)| gradient[atom] * value.signum()).fold(3.0, f32::min).into(),
            3.5,
            terms.len() as f64,
            4.5,
        ]
    }),
    ("FSA wins by more than 2 dB", |scene| vec![scene.psnr(1) + 2.0, scene.psnr(0)]),
    ("closes most of the gap. The rest is the choice of atoms: FSA is still ahead", |scene| {
        let shrunken = psnr(scene.outcome(1, None, "refit=false"));
        vec![0.6, (scene.psnr(1) - shrunken) / (scene.psnr(0) - shrunken), 0.95]
    }),
    ("Within twenty steps the atoms lie along all three lines", |scene| {
        vec![scene.found_after(0) as f64, 1.5, 2.5, scene.found_after(20) as f64]
    }),
    ("300 steps have found at least nine in ten", |scene| vec![0.9 * 36.0, scene.found_after(0) as f64]),
    ("finds all 16 bars", |scene| vec![15.5, scene.found_after(0) as f64]),
    ("leaves less error than cosines, principal components or noise", |scene| {
        let baselines = scene.training.baselines(&Cancel::default()).unwrap();
        assert_eq!(baselines.len(), 3);
        vec![
            scene.training.past.history.points[1].1.held_out_mse.unwrap(),
            baselines.iter().map(|(_, error)| *error).fold(f64::MAX, f64::min),
        ]
    }),
    ("3 atoms a patch beat 20", |scene| vec![scene.psnr(1), scene.psnr(0)]),
    ("gains more than 8 dB over the noisy image", |scene| {
        let problem = scene.problem();
        vec![Quality::of(&problem.observed, problem.truth.as_ref().unwrap()).psnr + 8.0, scene.psnr(0)]
    }),
    ("The sky then takes next to none, and a busy edge several", |scene| {
        let map = scene.outcome(0, None, "").nonzero_map;
        vec![map.samples()[[30, 420, 0]].into(), 0.5, 3.0, map.range()[1].into()]
    }),
    ("It scores over 30 dB", |scene| vec![30.0, scene.psnr(0)]),
];

#[test]
fn what_every_page_claims_is_what_the_engine_gives() {
    let (mut runs, mut failures, mut checked) = (Vec::<(String, Training)>::new(), Vec::new(), 0);
    for lesson in Lesson::bundled() {
        for page in &lesson.pages {
            let (plan, steps) = (lesson.plan(page).unwrap(), page.steps_to_take().unwrap_or(0));
            let key = format!("{:?} {:?} {steps}", plan.sources, plan.settings.only(&plan.settings_in_use()));
            if runs.iter().all(|(known, _)| *known != key) {
                let mut training = trained(&plan, 0);
                training.measure(&Cancel::default()).unwrap();
                (0..steps).for_each(|_| training.step(&Cancel::default()).unwrap());
                training.measure(&Cancel::default()).unwrap();
                runs.push((key.clone(), training));
            }
            let scene =
                Scene { page, training: runs.iter().find(|(known, _)| *known == key).unwrap().1.clone() };
            let text = page.text.split_whitespace().collect::<Vec<_>>().join(" ");
            let claims: Vec<_> = CLAIMS.iter().filter(|(words, _)| text.contains(words)).collect();
            assert!(
                !claims.is_empty() && !page.exercise.is_empty() && page.controls().is_ok(),
                "{}",
                page.title
            );
            checked += claims.len();
            let figures = claims.into_iter().map(|(words, figures)| (words, figures(&scene)));
            failures.extend(figures.filter(|(_, figures)| !figures.is_sorted_by(|one, next| one < next)));
        }
    }
    assert!(failures.is_empty() && checked == CLAIMS.len(), "{checked} claims: {failures:?}");
    assert_eq!(Lesson::bundled().iter().filter_map(|lesson| lesson.minutes).sum::<u32>(), 75);
}

#[test]
fn a_fault_in_a_lecturers_lesson_is_named() {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    let cases = [
        ("sho = 1", "line 6: unknown field `sho`"),
        ("settings = { lamda = 1 }", "no setting called `lamda`"),
        ("controls = ['zeta']", "page 1: there is no setting called `zeta`"),
        ("data = ['gone.png']", "gone.png"),
        ("coders = [{}, {}, {}]", "room for 2"),
    ];
    for (line, cause) in cases {
        std::fs::write(
            &file,
            format!("title = 'Mine'\n[[page]]\ntitle = 'One'\ntext = 'Look.'\nshow = 'inspect'\n{line}\n"),
        )
        .unwrap();
        let message = Lesson::open(file.path()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
