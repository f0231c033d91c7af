use ganzoo_core::prelude::*;

plugin! {
    /// Invariant information clustering (Ji, Henriques and Vedaldi, 2019): rewards the mutual information between the
    /// classes that two noisy or augmented passes give each unlabelled sample. It favours classes of equal size.
    ///
    /// It needs a `labels` block.
    pub struct Iic: Regularizer("iic") {
        /// The reward's weight.
        #[schemars(range(min = 0))]
        weight: f64 = 1.0,
    }
}

impl RegularizerSpec for Iic {
    fn build(&self, _: &Setup) -> Box<dyn Regularizer> {
        Box::new(self.clone())
    }

    fn reads_logits(&self) -> bool {
        true
    }
}

impl Regularizer for Iic {
    fn critic_loss(&self, game: &Game) -> Loss {
        let again = game.output(game.real());
        let [first, second] = [game.real_output(), &again].map(Output::probabilities);
        let pairs = first.transpose(-1, -2).matmul(&second);
        let joint = (&pairs + pairs.transpose(-1, -2)) / (2 * game.real().axes()[3]) + 1e-9;
        let independent = joint.sum_dim_intlist(-1, true, None) * joint.sum_dim_intlist(-2, true, None);
        let information = (&joint * (&joint / independent).log()).flatten(3, 4).sum_dim_intlist(3, true, None);
        Loss::term("agreement", Value::new(information) * -self.weight)
    }
}
