//! What is checked, and how a failure is usually mended.

/// One property that a plugin should have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// It can be built, and makes an update.
    Runs,
    /// Every term of a loss has a gradient.
    Reaches,
    /// Each term's gradient is its slope.
    Gradients,
    /// Extreme and constant scores give finite numbers.
    Finite,
    /// A loss does not depend on a sample's shape or on the batch size.
    Axes,
    /// A loss that takes the critic's input gradient says so.
    Needs,
    /// One chain does not affect another.
    Chains,
    /// The checkpointed state is all of the state.
    Resume,
    /// A CUDA graph can replay an update.
    Replay,
    /// A generator learns a Gaussian from the loss.
    Learns,
    /// A sampler finds the bottom of a quadratic.
    Minimises,
    /// A sampler that keeps samples draws them from the posterior.
    Samples,
    /// Every weight of a network has a gradient.
    Weights,
    /// A sample's output depends on that sample alone, unless the network says otherwise.
    Independent,
    /// An augmentation keeps the shape, and its gradient is its slope.
    Differentiable,
    /// Data, features or scores have the shape and the type that the engine expects.
    WellFormed,
    /// The same input gives the same output.
    Repeats,
    /// A metric prefers real samples to wrong ones.
    Orders,
}

impl Check {
    /// What holds if the check passes.
    pub fn claim(self) -> &'static str {
        match self {
            Check::Runs => "makes an update",
            Check::Reaches => "every term reaches the weights",
            Check::Gradients => "gradients match finite differences",
            Check::Finite => "finite at extreme and constant scores",
            Check::Axes => "the same at any sample shape and batch size",
            Check::Needs => "declares what it needs",
            Check::Chains => "no leak between chains",
            Check::Resume => "resumes exactly",
            Check::Replay => "nothing freezes under graph replay",
            Check::Learns => "learns a Gaussian",
            Check::Minimises => "minimises a quadratic",
            Check::Samples => "recovers a known Gaussian",
            Check::Weights => "every weight has a gradient",
            Check::Independent => "no leak between samples",
            Check::Differentiable => "passes gradients on",
            Check::WellFormed => "gives what the engine expects",
            Check::Repeats => "gives the same twice",
            Check::Orders => "prefers real samples",
        }
    }

    /// How a failure is usually mended.
    pub fn remedy(self) -> &'static str {
        match self {
            Check::Runs => "Run it with RUST_BACKTRACE=1 to find the line. A tensor's shape is the usual cause.",
            Check::Reaches => {
                "Remove the `detach` between the scores and this term, and take input gradients with `game.gradient`. \
                 A number that is only watched belongs in `Loss::log`."
            }
            Check::Gradients => {
                "Part of the term is detached. Remove the `detach`, or if it is meant, name the term in the spec's \
                 `stops_gradient`."
            }
            Check::Finite => {
                "Write `softplus` for the log of a sigmoid, and `norm()` for `squared_norm().sqrt()`. Clamp what goes \
                 into `exp`, and add a small constant to a divisor or under a root."
            }
            Check::Axes => {
                "Reduce a sample with `Samples::norm` or `squared_norm`, and a batch with `Value::mean`, not by the \
                 number of an axis."
            }
            Check::Needs => "Return `Needs { independent_scores: true }` from the spec's `needs`.",
            Check::Chains => {
                "Average with `Value::mean`, which keeps the chains apart. In a sampler, reduce along axis 1 only."
            }
            Check::Resume => {
                "Keep what changes in `setup.variable` (in a sampler, `setup.zeros` or `setup.per_chain`, changed in \
                 place), and draw random numbers only from the stream that is passed in."
            }
            Check::Replay => {
                "Keep a changing number in a tensor: `setup.variable`, or in a sampler `setup.scheduled`. Replace a \
                 branch on a value with `clamp` or `where_self`."
            }
            Check::Learns => {
                "Check the signs: both losses are minimised, the critic's by telling real from fake, and the \
                 generator's by making fakes score like real samples. Then check that something bounds the critic."
            }
            Check::Minimises => "Check that the step goes against the gradient, and changes `weights` in place.",
            Check::Samples => {
                "The gradient is that of the mean loss, so with step h, friction α and `setup.data_count` N, the \
                 noise has variance 2αhT/N. Move the weights with the new momentum."
            }
            Check::Weights => "Use each declared layer in `forward` or `features`, and detach nothing on the way.",
            Check::Independent => {
                "Reduce within each sample, never along axis 0. A network that mixes samples on purpose sets \
                 `layout.couples_batch`."
            }
            Check::Differentiable => "Build the result from the input with tensor operations, and detach nothing.",
            Check::WellFormed => {
                "Vectors are finite floats `[N, D]`, images are uint8 `[N, H, W, C]`, and features are `[N, F]`. A metric \
                 gives the scores that `ranks` names."
            }
            Check::Repeats => "Draw random numbers from `random::stream` with a fixed seed, not from libtorch's own.",
            Check::Orders => "Check the direction in `ranks`, and that the real and generated sets are not swapped.",
        }
    }
}
