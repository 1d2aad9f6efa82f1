use echobench_core::{Error, Reservoir, Seed};
use echobench_models::kernels::{FiniteNetwork, Kernel, Start, Stun, Units};

use crate::{assert_close, every_kernel};

#[test]
fn each_kernel_is_close_to_its_large_network() {
    let [first, second] = [1, 2].map(|seed| Seed::new(seed).rng().uniform_matrix(6, 2, -0.7, 0.7));
    // At σ = 0.5 a few units hold all the activity of any network that fits in memory.
    for kernel in every_kernel().into_iter().filter(|kernel| *kernel != Kernel::Rbf { sigma: 0.5 }) {
        let units = if matches!(kernel, Kernel::Stun(_)) { 20_000 } else { 2000 };
        match FiniteNetwork::draw(&kernel, units, 2, Seed::new(3)) {
            Ok(mut network) => {
                let expected = kernel.trajectory(first.view(), second.view()).unwrap();
                let found = network.trajectory(first.view(), second.view()).unwrap();
                assert_close(&found, &expected, 4.0 / (units as f64).sqrt());
            }
            Err(Error::Inapplicable(_)) => {
                assert!(matches!(kernel, Kernel::Polynomial { .. } | Kernel::WindowedRbf { .. }))
            }
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn measured_exponents_match_the_closed_forms() {
    let mut inputs = Seed::new(1).rng().normal_matrix(400, 20);
    inputs.rows_mut().into_iter().for_each(|mut frame| frame /= frame.dot(&frame).sqrt());
    let stun = |units, in_degrees: &[_]| Kernel::Stun(Stun::mixture(units, in_degrees, Start::Equal).unwrap());
    let smooth = [
        Kernel::Linear { alpha: 0.5 },
        Kernel::Rbf { sigma: 2.5 },
        Kernel::Softmax { sigma: 0.3 },
        Kernel::Arcsine { sigma: 2.0 },
    ];
    for kernel in smooth.into_iter().chain([stun(Units::Binary, &[(4, 1.0)]), stun(Units::Sign, &[(1, 0.5), (8, 0.5)])])
    {
        let mut network = FiniteNetwork::draw(&kernel, 600, 20, Seed::new(2)).unwrap();
        network.run(inputs.view()).unwrap();
        let measured = 0.5 * network.expansion(inputs.view()).unwrap().ln();
        assert_close(&[measured], &[kernel.lyapunov_exponent(&[1.0; 400]).unwrap()], 0.04);
    }
}
