//! The engine's own interface. The coders' and updates' mathematics is tested in the application's suite, at every
//! vector width.

use atomscope_core::coding::{LAMBDA, METHOD, Method, NON_NEGATIVE};
use atomscope_core::data::{Dataset, Outliers, Planted, Preprocess, Recovery};
use atomscope_core::learning::{FORGETTING, Update};
use atomscope_core::settings::Settings;
use atomscope_core::{Dictionary, Error, Fsa, Lasso, Learner, Model, Omp, Smo, SparseCoder, Trainer};
use ndarray::{Array1, Array2, ArrayRef2, Axis, array, s};

fn largest_difference(one: &ArrayRef2<f32>, other: &ArrayRef2<f32>) -> f32 {
    (one - other).iter().fold(0.0, |largest, gap| if gap.abs() <= largest { largest } else { gap.abs() })
}

/// Signals that are each three of 36 known atoms.
fn planted(count: usize) -> Array2<f32> {
    Planted::Ripples.signals().slice_move(s![..count, ..])
}

fn method(method: Method) -> Settings {
    Settings::default().with(&METHOD, method).unwrap()
}

#[test]
fn builders_give_the_textbook_answers_on_an_orthonormal_dictionary() {
    let dictionary = Dictionary::new(Array2::eye(3)).unwrap();
    let signals = array![[3.0, -2.0, 0.25]];
    let code = |encoded: Result<atomscope_core::Encoded, Error>| encoded.unwrap().to_dense();
    assert_eq!(code(Omp::new(2).encode(&dictionary, signals.view())), array![[3.0, -2.0, 0.0]]);
    assert_eq!(code(Lasso::new(0.5).encode(&dictionary, signals.view())), array![[2.5, -1.5, 0.0]]);
    assert_eq!(
        code(Lasso::new(0.5).refit(true).encode(&dictionary, signals.view())),
        array![[3.0, -2.0, 0.0]]
    );
    assert_eq!(
        code(Smo::new(0.5).non_negative(true).encode(&dictionary, signals.view())),
        array![[2.5, 0.0, 0.0]]
    );
    assert_eq!(code(Fsa::new(1).encode(&dictionary, signals.view())), array![[3.0, 0.0, 0.0]]);
}

#[test]
fn codes_are_compressed_sparse_rows() {
    let dictionary = Dictionary::new(Array2::eye(3)).unwrap();
    let signals = array![[1.0, 0.0, 2.0], [0.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let mut encoded = Omp::new(2).encode(&dictionary, signals.view()).unwrap();
    encoded.codes.sort_indices();
    assert_eq!(encoded.as_csr(), (&[0, 2, 2, 3][..], &[0, 2, 1][..], &[1.0, 2.0, 4.0][..]));
    assert_eq!([encoded.diagnostics.signals, encoded.diagnostics.empty], [3, 1]);
}

#[test]
fn a_setting_that_does_not_apply_is_an_error() {
    let signals = planted(200);
    let model = Model::from_atoms(Planted::Ripples.atoms()).unwrap();
    let settings = method(Method::Fsa).with(&NON_NEGATIVE, true).unwrap();
    let refused = |error: Error| match error {
        Error::NotApplicable { setting, .. } => setting.key,
        other => panic!("{other}"),
    };
    assert_eq!(
        refused(model.with_coder(settings.clone()).unwrap().encode(signals.view()).unwrap_err()),
        "non-negative"
    );
    let data = Dataset::from_table(&signals, &settings).unwrap();
    assert_eq!(refused(Trainer::new(data, &settings).unwrap_err()), "non-negative");
    let learner = Learner::new(8).update(Update::Ksvd).forgetting(2.0);
    assert_eq!(refused(learner.fit(signals.view()).unwrap_err()), FORGETTING.spec.key);
    assert_eq!(
        refused(model.with_coder(method(Method::Omp).with(&FORGETTING, 2.0).unwrap()).unwrap_err()),
        "forgetting"
    );
    assert!(model.with_coder(settings.where_applicable()).unwrap().encode(signals.view()).is_ok());
}

#[test]
fn errors_are_typed_and_name_no_flag() {
    let dictionary = Dictionary::new(Array2::eye(3)).unwrap();
    let signal = array![[1.0, 2.0, 3.0]];
    let mut with_sentinel = planted(200);
    with_sentinel[[7, 3]] = -9999.0;
    let errors = [
        Omp::new(0).encode(&dictionary, signal.view()).unwrap_err(),
        Omp::new(4).encode(&dictionary, signal.view()).unwrap_err(),
        Omp::new(1).encode(&dictionary, array![[1.0, 2.0]].view()).unwrap_err(),
        Omp::new(1).encode(&dictionary, array![[1.0, f32::NAN, 0.0]].view()).unwrap_err(),
        Lasso::default().encode(&dictionary, signal.view()).unwrap_err(),
        Learner::new(4).fit(with_sentinel.view()).unwrap_err(),
        Learner::new(4).fit(Array2::zeros((9, 4)).view()).unwrap_err(),
        Learner::new(4).fit(Array2::from_elem((9, 4), f32::NAN).view()).unwrap_err(),
    ];
    assert!(
        matches!(
            errors,
            [
                Error::OutOfRange { .. },
                Error::TooFewAtoms { k: 4, atoms: 3 },
                Error::SignalLength { signals: 2, atoms: 3 },
                Error::NotFinite(_),
                Error::MissingLambda,
                Error::Anomalous { .. },
                Error::FlatData,
                Error::NotFinite(_),
            ]
        ),
        "{errors:?}"
    );
    assert!(errors.iter().all(|error| !error.to_string().contains("--")), "{errors:?}");
}

#[test]
fn a_code_does_not_depend_on_the_other_signals_in_its_batch() {
    let mut signals = planted(150);
    let models = [Preprocess::None, Preprocess::Whiten]
        .map(|kind| Learner::new(40).preprocess(kind).steps(20).fit(signals.view()).unwrap());
    signals.slice_mut(s![100.., ..]).mapv_inplace(|sample| 1000.0 * sample);
    for (model, &coder) in models.iter().flat_map(|model| Method::ALL.iter().map(move |coder| (model, coder)))
    {
        let signals = signals.slice(s![..;if coder == Method::Irls { 20 } else { 1 }, ..]);
        let model = model.with_coder(method(coder)).unwrap();
        let together = model.encode(signals).unwrap().to_dense();
        for rows in [0..1, 3..4, 2..7] {
            let apart = model.encode(signals.slice(s![rows.clone(), ..])).unwrap().to_dense();
            // The library's product for the encoder and for whitening may round by the batch's size.
            let is_exact = coder != Method::Fase && model.preprocessing.kind == Preprocess::None;
            let gap = largest_difference(&apart, &together.slice(s![rows, ..]));
            assert!(
                gap <= if is_exact { 0.0 } else { 1e-2 },
                "{coder:?}, {:?}: {gap}",
                model.preprocessing.kind
            );
        }
    }
}

#[test]
fn bare_atoms_take_an_automatic_lambda_only_from_data_that_is_named() {
    let model = Model::from_atoms(Array2::eye(2)).unwrap();
    let signal = array![[5.0, 1.0]];
    assert_eq!(model.encode(signal.view()).unwrap_err(), Error::MissingLambda);
    let calibrated = model.calibrated_on(array![[2.0, -2.0]].view()).unwrap();
    assert_eq!(calibrated.effective_settings().get(&LAMBDA), Some(2.2));
    assert!(
        largest_difference(&calibrated.encode(signal.view()).unwrap().to_dense(), &array![[2.8, 0.0]]) < 1e-6
    );
}

#[test]
fn decoding_returns_to_the_units_of_the_data() {
    let units = Array1::from_shape_fn(8, |column| 3_f32.powi(column as i32));
    let signals = (&planted(300).slice(s![.., 24..32]) + 2.0) * &units;
    for &kind in Preprocess::ALL {
        // As many non-zeros as samples fit any signal exactly.
        let learner = Learner::new(24)
            .coder(Omp::new(8))
            .preprocess(kind)
            .initial(atomscope_core::learning::Start::Noise);
        let model = learner.steps(0).fit(signals.view()).unwrap();
        let decoded = model.decode(&model.encode(signals.view()).unwrap());
        assert!(largest_difference(&decoded, &signals) < 1e-4 * units[7], "{kind:?}");
    }
}

#[test]
fn nothing_is_held_out_unless_asked() {
    let signals = planted(200);
    let sizes = |data: &Dataset| [data.training.nrows(), data.held_out.nrows()];
    assert_eq!(sizes(Learner::new(8).start(signals.view()).unwrap().data()), [200, 0]);
    assert_eq!(sizes(&Dataset::from_table(&signals, &Settings::default()).unwrap()), [200, 0]);
    assert_eq!(sizes(Learner::new(8).hold_out(0.25).start(signals.view()).unwrap().data()), [150, 50]);
}

#[test]
fn merged_shards_take_the_step_that_the_whole_batch_does() {
    let signals = planted(1500);
    for &update in Update::ALL {
        let mut learner = Learner::new(20).update(update).batch_size(1500);
        if update == Update::Online {
            learner = learner.memory(1e9);
        }
        let mut whole = learner.start(signals.view()).unwrap();
        let start = whole.model().clone();
        let mut sharded = whole.clone();
        whole.step().unwrap();

        let mut statistics = sharded.accumulate(signals.slice(s![..100, ..])).unwrap();
        for shard in signals.slice(s![100.., ..]).axis_chunks_iter(Axis(0), 900) {
            statistics.merge(&sharded.accumulate(shard).unwrap()).unwrap();
        }
        sharded.apply(&statistics).unwrap();

        let gaps = |one: &Model, other: &Model| {
            let [weights, other_weights] = [one, other].map(|model| &model.encoder.as_ref().unwrap().weights);
            [
                largest_difference(&one.dictionary.atoms(), &other.dictionary.atoms()),
                largest_difference(weights, other_weights),
            ]
        };
        let [moved, apart] = [&start, sharded.model()].map(|model| gaps(model, whole.model()));
        assert!((0..2).all(|part| apart[part] < 1e-2 * moved[part]), "{update:?}: {apart:?} of {moved:?}");
        assert_eq!(sharded.progress().signals_seen, 1500);
        assert_eq!(sharded.progress().atom_usage.usage, whole.progress().atom_usage.usage);
        assert_eq!(sharded.apply(&statistics), Err(Error::StaleStatistics));
    }
}

#[test]
fn fitting_and_partial_fitting_both_find_planted_atoms() {
    let signals = Planted::Ripples.signals();
    let found = |model: &Model| Recovery::of(model.dictionary.atoms(), Planted::Ripples.atoms().view()).found;
    let learner = Learner::new(36).coder(Omp::new(3));
    assert!(found(&learner.fit(signals.view()).unwrap()) >= 32);

    let mut trainer = learner.start(signals.slice(s![..200, ..])).unwrap();
    for _ in 0..15 {
        for batch in signals.axis_chunks_iter(Axis(0), 200) {
            trainer.partial_fit(batch).unwrap();
        }
    }
    assert!(found(trainer.model()) >= 32, "{}", found(trainer.model()));
    assert!(trainer.progress().atom_usage.replaced > 0);
}

#[test]
fn a_model_goes_to_bytes_and_back() {
    let signals = planted(300);
    for kind in [Preprocess::Whiten, Preprocess::Standardize] {
        let coder = atomscope_core::Fase::new(0.3).alpha(0.1);
        let model =
            Learner::new(20).coder(coder.clone()).preprocess(kind).steps(5).fit(signals.view()).unwrap();
        let mut bytes = model.to_bytes();
        let again = Model::from_bytes(&bytes).unwrap();
        assert_eq!(again.settings, model.settings.clone().overlaid(&coder.settings().unwrap()));
        let decoded = |model: &Model| model.decode(&model.encode(signals.view()).unwrap());
        assert_eq!(decoded(&again), decoded(&model));

        std::assert_matches!(Model::from_bytes(&bytes[..bytes.len() / 2]), Err(Error::InvalidModel(_)));
        bytes[500] ^= 1;
        std::assert_matches!(Model::from_bytes(&bytes), Err(Error::InvalidModel(_)));
    }
    std::assert_matches!(Model::from_bytes(b""), Err(Error::InvalidModel(_)));
}

#[test]
fn arrays_may_be_stored_by_columns() {
    let by_columns = |rows: &Array2<f32>| rows.t().as_standard_layout().into_owned().reversed_axes();
    let (atoms, signals) = (Planted::Ripples.atoms(), planted(200));
    let codes = |atoms, signals: &Array2<f32>| {
        Omp::new(3).encode(&Dictionary::normalized(atoms).unwrap(), signals.view()).unwrap().codes
    };
    assert_eq!(codes(by_columns(&atoms), &by_columns(&signals)), codes(atoms, &signals));
    for kind in [Preprocess::None, Preprocess::Whiten, Preprocess::Standardize] {
        let rebuilt = |signals: &Array2<f32>| {
            let mut trainer = Learner::new(8).preprocess(kind).start(signals.view()).unwrap();
            trainer.partial_fit(signals.view()).unwrap();
            trainer.model().decode(&trainer.model().encode(signals.view()).unwrap())
        };
        assert_eq!(rebuilt(&by_columns(&signals)), rebuilt(&signals), "{kind:?}");
    }
}

#[test]
fn a_model_from_bytes_can_be_trained_further() {
    let signals = planted(200);
    let first = Learner::new(8).start(signals.view()).unwrap();
    let model = Model::from_bytes(&first.model().to_bytes()).unwrap();
    let mut second = Trainer::resume(model, Default::default(), first.data().clone()).unwrap();
    second.step().unwrap();
    assert_ne!(second.model().dictionary.atoms(), first.model().dictionary.atoms());
}

#[test]
fn statistics_in_other_units_do_not_merge() {
    let signals = planted(200);
    let statistics = |scale: f32| {
        let shard = &signals * scale;
        let trainer =
            Learner::from_atoms(Planted::Ripples.atoms()).coder(Omp::new(3)).start(shard.view()).unwrap();
        trainer.accumulate(shard.view()).unwrap()
    };
    assert_eq!(statistics(1.0).merge(&statistics(1.0)), Ok(()));
    assert_eq!(statistics(1.0).merge(&statistics(3.0)), Err(Error::StaleStatistics));
}

#[test]
fn a_sentinel_in_a_later_batch_is_refused_or_dropped() {
    let (signals, mut later) = (planted(200), planted(50));
    later[[7, 3]] = -9999.0;
    let seen = |learner: Learner| {
        learner.start(signals.view())?.partial_fit(later.view()).map(|coded| coded.signals)
    };
    assert!(
        matches!(seen(Learner::new(8)), Err(Error::Anomalous { problem, .. }) if problem.contains("row 8 "))
    );
    assert_eq!(seen(Learner::new(8).outliers(Outliers::Drop)), Ok(49));
    assert_eq!(seen(Learner::new(8).outliers(Outliers::Keep)), Ok(50));
}
