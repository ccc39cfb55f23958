//! The coders' tests again, on each narrower instruction set than the best of this machine.

use std::process::Command;

/// The instructions are chosen once for a process, so this program runs itself.
fn run_the_coders_tests_with(instructions: &str) {
    let mut tests = Command::new(std::env::current_exe().unwrap());
    tests.env("ATOMSCOPE_SIMD", instructions).args(["cases::", "fixed_k::", "lasso::", "references::"]);
    let output = tests.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("test lasso::"), "{printed}");
}

#[test]
fn scalar() {
    run_the_coders_tests_with("scalar");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn avx2() {
    // Without AVX-512, AVX2 is what all the other tests run on.
    if is_x86_feature_detected!("avx512f") {
        run_the_coders_tests_with("avx2");
    }
}
