use echobench_core::Seed;
use echobench_numerics::matvec::Operator;
use echobench_numerics::simd::AlignedVec;
use ndarray::ArrayView1;
use proptest::prelude::*;

use crate::{assert_close, seeded};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_layouts_multiply_like_ndarray(
        rows in 1..150usize, columns in 1..150usize, density in prop::sample::select(vec![0.0, 0.03, 0.2, 1.0]), seed: u64,
    ) {
        let mut rng = Seed::new(seed).rng();
        let matrix = rng.normal_matrix(rows, columns).mapv(|x| if rng.uniform(0.0, 1.0) < density { x } else { 0.0 });
        let vector = rng.normal_matrix(1, columns).row(0).to_owned();
        let dense = Operator::from_dense(matrix.view());
        for operator in [Operator::from_entries(rows, columns, &dense.entries()).unwrap(), dense] {
            prop_assert_eq!(&operator.to_dense(), &matrix);
            let mut sum = AlignedVec::from_slice(&vec![1.0; rows]);
            operator.accumulate(vector.as_slice().unwrap(), &mut sum);
            assert_close(&ArrayView1::from(&sum[..rows]), &(matrix.dot(&vector) + 1.0), 1e-12);
        }
    }
}

#[test]
fn an_entry_outside_the_matrix_is_refused() {
    assert!(Operator::from_entries(100, 100, &[(0, 100, 1.0)]).is_err());
}
