//! The Inspect tab's plots: each coder's view of one step, and the plots of a whole trace.

use ndarray::Array1;

use crate::coding::{Event, ITERATIONS, K, MU, Method, SolverState, survivors};
use crate::figures::{Axis, Curve, Ink, Plot, Scale, Style};
use crate::jobs::Trace;

/// How many coefficient paths get a colour and a name. The rest are drawn faintly.
const COLOURED_PATHS: usize = 6;
const MOST_PATHS: usize = 40;

impl Trace {
    /// The plots that show the coder's state after step `at`, with the most informative one first.
    pub fn plots(&self, at: usize) -> Vec<Plot> {
        match self.method {
            Method::Smo => vec![self.band(at)],
            Method::Fase => vec![self.band(at), self.guess_and_code(at)],
            Method::FeatureSign => vec![self.signs(at), self.band(at)],
            Method::Lasso | Method::Lars => vec![self.lasso_path(at), self.band(at)],
            Method::Omp | Method::Ormp | Method::Beam => vec![self.correlations(at)],
            Method::Fsa => vec![self.schedule(at), self.ranks(at)],
            Method::Irls => vec![self.weights(at)],
        }
    }

    fn atom_axis(&self) -> Axis {
        Axis::counting("atom", 0, self.model.dictionary.atom_count() - 1)
    }

    /// The atom that the step after `at` adds or updates.
    fn next_atom(&self, at: usize) -> Option<usize> {
        match self.steps.get(at + 1)?.event {
            Event::Entered(atom) | Event::Solved(atom) | Event::Swapped { into: atom, .. } => Some(atom),
            _ => None,
        }
    }

    /// A bar chart with a bar for each atom, coloured by the first of the `classes` that the atom belongs to.
    fn bars(&self, title: &str, name: &str, heights: &Array1<f32>, classes: &[Class<'_>]) -> Plot {
        let class_of = |atom: usize| classes.iter().position(|(.., holds)| holds(atom));
        let curves = classes.iter().enumerate().map(|(class, &(name, ink, _))| {
            let members = heights.indexed_iter().filter(|&(atom, _)| class_of(atom) == Some(class));
            Curve::new(name, ink, members.map(|(atom, &height)| [atom as f64, height.into()]))
                .styled(Style::Bars)
        });
        Plot::new(title, [self.atom_axis(), Axis::new(name, Scale::FromZero)], curves)
    }

    /// Each atom's negative gradient, against the band from −λ to λ that the KKT conditions allow.
    fn band(&self, at: usize) -> Plot {
        let code = self.code(at);
        let next = self.next_atom(at);
        let is_path = matches!(self.method, Method::Lasso | Method::Lars);
        let violations = self.violations(at);
        let lambda = if is_path { self.path_lambda(at) } else { self.lambda.unwrap_or_default() };
        let classes: [Class<'_>; 4] = [
            (
                if is_path || self.method == Method::FeatureSign { "enters next" } else { "worst violator" },
                Ink::Vermilion,
                &|atom| Some(atom) == next,
            ),
            (if is_path { "" } else { "violates" }, Ink::Orange, &|atom| {
                !is_path && violations[atom] > self.tolerance
            }),
            ("in use", Ink::Blue, &|atom| code[atom] != 0.0),
            (if is_path { "inside" } else { "optimal" }, Ink::Faint, &|_| true),
        ];
        let title = if is_path { "Correlations in the ±λ band" } else { "Gradient against the ±λ band" };
        let mut plot = self.bars(title, "minus the gradient", &self.negative_gradient(at), &classes);
        plot.curves.insert(0, Curve { name: String::new(), style: Style::Dots, ..plot.curves[0].clone() });
        let band = [-0.5, code.len() as f64 - 0.5].map(|x| [x, (-lambda).into(), lambda.into()]).to_vec();
        plot.curves.push(Curve { band, ..Curve::new("", Ink::Blue, []) });
        plot
    }

    fn correlations(&self, at: usize) -> Plot {
        let code = self.code(at);
        let next = self.next_atom(at);
        let classes: [Class<'_>; 2] = [
            ("joins next", Ink::Vermilion, &|atom| Some(atom) == next),
            ("the rest", Ink::Faint, &|atom| code[atom] == 0.0),
        ];
        let correlations = self.negative_gradient(at);
        let terms = self.terms(at);
        let mut plot = self.bars("Correlation with the residual", "correlation", &correlations, &classes);
        let in_use = terms.iter().map(|&(atom, _)| [atom as f64, correlations[atom].into()]);
        plot.curves.insert(1, Curve::new("in use", Ink::Blue, in_use).styled(Style::Dots));
        plot
    }

    fn guess_and_code(&self, at: usize) -> Plot {
        let guess = self.guess.clone().unwrap_or_default();
        let mut plot =
            self.bars("The encoder's guess", "coefficient", &guess, &[("guess", Ink::Purple, &|_| true)]);
        let dots = |name, ink, at| {
            Curve::new(name, ink, self.terms(at).into_iter().map(|(atom, value)| [atom as f64, value.into()]))
                .styled(Style::Dots)
        };
        plot.curves.splice(0..0, [dots("so far", Ink::Blue, at), dots("final code", Ink::Grey, self.last())]);
        plot
    }

    fn signs(&self, at: usize) -> Plot {
        let signs =
            if let SolverState::Signs(signs) = &self.steps[at].solver_state { &signs[..] } else { &[] };
        let code = self.code(at);
        let guessed = |name, ink, wanted: f32| {
            let members = signs
                .iter()
                .filter(|&&(_, sign)| sign == wanted)
                .map(|&(atom, _)| [atom as f64, code[atom].into()]);
            [
                Curve::new(name, ink, members.clone()).styled(Style::Dots),
                Curve::new("", ink, members).styled(Style::Bars),
            ]
        };
        let curves = [guessed("guessed +", Ink::Blue, 1.0), guessed("guessed −", Ink::Orange, -1.0)].concat();
        Plot::new("The guessed signs", [self.atom_axis(), Axis::new("coefficient", Scale::FromZero)], curves)
    }

    fn weights(&self, at: usize) -> Plot {
        let known = self.steps[..=at].iter().rev().find_map(|step| {
            if let SolverState::Weights(weights) = &step.solver_state { Some(weights) } else { None }
        });
        let weights = Array1::from(known.cloned().unwrap_or_default());
        let code = self.code(at);
        self.bars(
            "Each atom's weight",
            "weight",
            &weights,
            &[("the k largest", Ink::Blue, &|atom| code[atom] != 0.0), ("the rest", Ink::Faint, &|_| true)],
        )
    }

    fn schedule(&self, at: usize) -> Plot {
        let count = self.model.dictionary.atom_count();
        let (iterations, mu) = self.settings.get(&ITERATIONS).zip(self.settings.get(&MU)).unwrap_or_default();
        let kept = |done: usize| survivors(count, self.settings.get(&K).min(count), mu, iterations, done);
        let point = |done: usize| [done as f64, kept(done) as f64];
        let curves = [
            Curve::new("now", Ink::Vermilion, [point(self.annealed(at).0)]).styled(Style::Dots),
            Curve::new("atoms kept", Ink::Blue, (0..=iterations).map(point)),
        ];
        Plot::new(
            "The annealing schedule",
            [Axis::counting("iteration", 0, iterations), Axis::new("atoms kept", Scale::FromZero)],
            curves,
        )
    }

    /// The magnitudes of FSA's surviving coefficients in order, showing which of them the next step drops.
    fn ranks(&self, at: usize) -> Plot {
        let terms = self.terms(at);
        let next = (at + 1).min(self.last());
        let (_, alive) = self.annealed(at);
        let (_, kept) = self.annealed(next);
        let later = self.code(next);
        let bars = |name, ink, stays: bool| {
            let members = terms.iter().zip(1..).filter(|((atom, _), _)| (later[*atom] != 0.0) == stays);
            Curve::new(name, ink, members.map(|((_, value), rank)| [f64::from(rank), value.abs().into()]))
                .styled(Style::Bars)
        };
        let axes =
            [Axis::counting("rank", 0, alive + 1), Axis::new("size of the coefficient", Scale::FromZero)];
        let plot = Plot::new(
            "The survivors by size",
            axes,
            [bars("stays", Ink::Blue, true), bars("falls next", Ink::Vermilion, false)],
        );
        Plot {
            marks: Vec::from_iter((kept < alive).then(|| (kept as f64 + 0.5, "cut-off".to_owned()))),
            ..plot
        }
    }

    /// The path of each coefficient over `steps`, which are pairs of a step and its place on the horizontal axis. Atoms
    /// in the final code come first, and then those that were largest on the way.
    fn paths(&self, steps: impl Iterator<Item = (usize, f64)>) -> Vec<Curve> {
        let mut sizes = self.code(self.last()).mapv(|value| 1e6 * value.abs());
        self.steps
            .iter()
            .flat_map(|step| step.code.row(0).entries())
            .for_each(|(atom, value)| sizes[atom] = sizes[atom].max(value.abs()));
        let mut atoms: Vec<_> = (0..sizes.len()).filter(|&atom| sizes[atom] > 0.0).collect();
        atoms.sort_by(|&one, &other| sizes[other].total_cmp(&sizes[one]));
        let codes: Vec<_> = steps.map(|(at, x)| (x, self.code(at))).collect();
        let path = |(rank, atom): (usize, usize)| {
            let (name, ink) = if rank < COLOURED_PATHS {
                (format!("atom {atom}"), Ink::nth(rank))
            } else {
                (String::new(), Ink::Faint)
            };
            Curve::new(name, ink, codes.iter().map(|(x, code)| [*x, code[atom].into()]))
        };
        atoms.into_iter().take(MOST_PATHS).enumerate().map(path).collect()
    }

    fn lasso_path(&self, at: usize) -> Plot {
        let length =
            |at: usize| self.steps[at].code.row(0).values.iter().map(|value| f64::from(value.abs())).sum();
        let marks = (at.saturating_sub(3)..=at).filter_map(|at| match self.steps[at].event {
            Event::Entered(atom) => Some((length(at), format!("{atom} in"))),
            Event::Left(atom) => Some((length(at), format!("{atom} out"))),
            _ => None,
        });
        let mut curves = self.paths((0..=at).map(|at| (at, length(at))));
        // Drawing the rest of the path, dashed, also keeps the axes from changing between steps.
        let ahead = self
            .paths((at..=self.last()).map(|at| (at, length(at))))
            .into_iter()
            .filter(|_| at < self.last());
        curves.extend(ahead.map(|curve| Curve {
            name: String::new(),
            ink: Ink::Faint,
            style: Style::Dashed,
            ..curve
        }));
        let axes = [Axis::new("‖z‖₁", Scale::FromZero), Axis::new("coefficient", Scale::FromZero)];
        Plot { marks: marks.collect(), ..Plot::new("The coefficients' paths", axes, curves) }
    }

    /// The coefficients over all the steps.
    pub fn coefficients(&self) -> Plot {
        let steps = (0..self.last()).step_by(self.last() / 400 + 1).chain([self.last()]);
        let axes = [Axis::counting("step", 0, self.last()), Axis::new("coefficient", Scale::FromZero)];
        Plot::new("Coefficients", axes, self.paths(steps.map(|at| (at, at as f64))))
    }

    /// The error of each trace against its steps.
    pub fn error_plot(traces: &[&Self]) -> Plot {
        let curve = |(index, trace): (usize, &&Self)| {
            let points = trace.errors.iter().zip(0..).map(|(&error, at)| [f64::from(at), error]);
            let is_repeat = traces[..index].iter().any(|earlier| earlier.method == trace.method);
            Curve::new(trace.method.label(), Ink::Of(trace.method), points).styled(if is_repeat {
                Style::Dashed
            } else {
                Style::Line
            })
        };
        let last = traces.iter().map(|trace| trace.last()).max().unwrap_or(0);
        let is_wild =
            traces.iter().any(|trace| trace.errors.iter().any(|&error| error > 20.0 * trace.errors[0]));
        let axes = [
            Axis::counting("step", 0, last),
            Axis::new("‖x − Dz‖²", if is_wild { Scale::Logarithmic } else { Scale::FromZero }),
        ];
        Plot::new("Error", axes, traces.iter().enumerate().map(curve))
    }
}

/// A group of bars: its name in the legend, its colour, and a test for whether an atom belongs to it.
type Class<'a> = (&'a str, Ink, &'a dyn Fn(usize) -> bool);
