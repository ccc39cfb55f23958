//! Tiny problems with known answers, which other libraries have got wrong.

use atomscope::coding::{Coder, Method};
use atomscope::model::Dictionary;
use ndarray::{Array2, array};
use serde_json::Value;

use crate::support::{encode, settings};

fn numbers(list: &Value) -> Vec<f32> {
    serde_json::from_value(list.clone()).unwrap()
}

#[test]
fn every_known_case_comes_out_right() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../data/coding.json")).unwrap();
    for case in &cases {
        let signal = numbers(&case["signal"]);
        let atoms: Vec<f32> = case["atoms"].as_array().unwrap().iter().flat_map(numbers).collect();
        let atoms = Array2::from_shape_vec((atoms.len() / signal.len(), signal.len()), atoms).unwrap();
        let signals = Array2::from_shape_vec((1, signal.len()), signal).unwrap();
        let chosen: String = case["settings"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| format!(" {key}={value}"))
            .collect();
        for method in case["methods"].as_array().unwrap().iter().map(|method| method.as_str().unwrap()) {
            let (name, result) = (
                format!("{}, {method}", case["name"]),
                encode(&atoms, &signals, &format!("method={method}{chosen}")),
            );
            if let Some(wanted) = case["error"].as_str() {
                let message = result.expect_err(&name).to_string();
                let words = if wanted.contains("eta") {
                    ["eta", "too large", "Up to 1.8 is safe"]
                } else {
                    ["k is 3", "2 atoms", "--k"]
                };
                assert!(words.iter().all(|word| message.contains(word)), "{name}: {message}");
                continue;
            }
            let code = result.expect(&name).codes.to_dense();
            let (got, wanted) = match case.get("code") {
                Some(wanted) => (code, numbers(wanted)),
                None => (code.dot(&atoms), numbers(&case["rebuilt"])),
            };
            assert!(
                got.iter().zip(&wanted).all(|(got, wanted)| (got - wanted).abs() <= 1e-5 * wanted.abs()),
                "{name}: {got}"
            );
        }
    }
}

fn warnings(atoms: Array2<f32>, signals: Array2<f32>, chosen: &str) -> String {
    let dictionary = Dictionary::new(atoms).unwrap();
    let coder = Coder::new(&dictionary, None, &settings(chosen), Some(1.0)).unwrap();
    coder.warnings(&coder.encode(signals.view()).unwrap().diagnostics).join("\n")
}

#[test]
fn a_lambda_that_zeroes_every_code_is_reported() {
    let said = warnings(Array2::eye(2), array![[0.1, 0.05]], "method=lasso lambda=1");
    assert!(said.contains("every code is zero") && said.contains("0.1"), "{said}");
}

#[test]
fn a_coder_that_stops_short_says_for_how_many_signals() {
    let signals = array![[3.0, 2.0, 1.0], [1.0, 0.0, 0.0], [1.0, 1.0, 1.0]];
    assert!(
        warnings(Array2::eye(3), signals.clone(), "method=omp k=2 max-error=0.5")
            .contains("on 2 of 3 signals")
    );
    assert!(
        warnings(Array2::eye(3), signals.clone(), "method=irls k=2 iterations=1")
            .contains("on 3 of 3 signals")
    );
    assert_eq!(warnings(Array2::eye(3), signals, "method=omp max-error=0.5"), "");
}

#[test]
fn a_step_that_raises_the_loss_is_reported_even_if_pruning_saves_it() {
    let (atoms, signals) = (Array2::from_elem((6, 1), 1.0), array![[1.0]]);
    assert!(
        warnings(atoms.clone(), signals.clone(), "method=fsa k=1 eta=0.4 mu=1000")
            .contains("raised the loss on 1 of 1")
    );
    assert_eq!(warnings(atoms, signals, "method=fsa k=1 eta=0.3 mu=1000"), "");
}

#[test]
fn signals_that_are_not_finite_are_refused() {
    for method in &Method::NAMES[1..] {
        for bad in [f32::NAN, f32::INFINITY] {
            assert!(encode(&Array2::eye(2), &array![[1.0, bad]], &format!("method={method}")).is_err());
        }
    }
}
