//! DINOv2's network, with its weights named as in Hugging Face's `transformers`.

use std::collections::BTreeMap;

use crate::prelude::*;

/// The side of a patch, in pixels.
pub const PATCH: i64 = 14;
const HEAD_WIDTH: i64 = 64;
const NORM_EPSILON: f64 = 1e-6;

pub struct VisionTransformer {
    patches: Layer,
    /// `[1, 1, F]` and `[1, patches, F]`. The class token includes its position.
    class_token: Tensor,
    positions: Tensor,
    blocks: Vec<Block>,
    norm: Layer,
}

struct Block {
    attention_norm: Layer,
    query: Layer,
    key: Layer,
    value: Layer,
    mix: Layer,
    mlp_norm: Layer,
    widen: Layer,
    narrow: Layer,
}

struct Layer {
    weight: Tensor,
    bias: Tensor,
}

impl VisionTransformer {
    /// The network for images of `side` × `side` patches.
    pub fn new(weights: &BTreeMap<String, Tensor>, side: i64, device: Device) -> Result<Self> {
        let get = |name: &str| weights.get(name).map(|it| it.to_device(device)).with_context(|| format!("no `{name}`"));
        let layer = |name: &str| -> Result<Layer> {
            Ok(Layer { weight: get(&format!("{name}.weight"))?, bias: get(&format!("{name}.bias"))? })
        };
        let block = |index: usize| -> Result<Block> {
            let part = |name: &str| layer(&format!("encoder.layer.{index}.{name}"));
            let scale = |number: u8| get(&format!("encoder.layer.{index}.layer_scale{number}.lambda1"));
            Ok(Block {
                attention_norm: part("norm1")?,
                query: part("attention.attention.query")?,
                key: part("attention.attention.key")?,
                value: part("attention.attention.value")?,
                mix: part("attention.output.dense")?.scaled(&scale(1)?),
                mlp_norm: part("norm2")?,
                widen: part("mlp.fc1")?,
                narrow: part("mlp.fc2")?.scaled(&scale(2)?),
            })
        };
        let depth = weights.keys().filter(|name| name.ends_with("norm1.weight")).count();

        let positions = get("embeddings.position_embeddings")?;
        let trained_side = (positions.size()[1] - 1).isqrt();
        let grid = positions.slice(1, 1, None, 1).transpose(1, 2).unflatten(2, [trained_side; 2]);
        Ok(Self {
            patches: layer("embeddings.patch_embeddings.projection")?,
            class_token: get("embeddings.cls_token")? + positions.narrow(1, 0, 1),
            positions: grid.upsample_bicubic2d([side; 2], false, None, None).flatten(2, 3).transpose(1, 2),
            blocks: (0..depth).map(block).collect::<Result<_>>()?,
            norm: layer("layernorm")?,
        })
    }

    /// From normalised `[N, 3, H, W]` images to `[N, F]`.
    pub fn class_token(&self, images: &Tensor) -> Tensor {
        let patches = images.conv2d(&self.patches.weight, Some(&self.patches.bias), [PATCH; 2], [0; 2], [1; 2], 1);
        let patches = patches.flatten(2, 3).transpose(1, 2) + &self.positions;
        let mut tokens = Tensor::cat(&[self.class_token.expand([images.size()[0], -1, -1], false), patches], 1);
        for (index, block) in self.blocks.iter().enumerate() {
            // Nothing reads the patches after the last block.
            let kept = if index + 1 == self.blocks.len() { 1 } else { tokens.size()[1] };
            tokens = block.forward(&tokens, kept);
        }
        self.norm.normalise(&tokens.squeeze_dim(1))
    }
}

impl Block {
    /// The first `kept` of `[N, T, F]` tokens, after they have attended to all.
    fn forward(&self, tokens: &Tensor, kept: i64) -> Tensor {
        let normed = self.attention_norm.normalise(tokens);
        let heads = |layer: &Layer, input: &Tensor| layer.linear(input).unflatten(2, [-1, HEAD_WIDTH]).transpose(1, 2);
        let query = heads(&self.query, &normed.narrow(1, 0, kept));
        let (key, value) = (heads(&self.key, &normed), heads(&self.value, &normed));
        let attended =
            Tensor::scaled_dot_product_attention(&query, &key, &value, None::<Tensor>, 0.0, false, None, false);
        let tokens = self.mix.linear(&attended.transpose(1, 2).flatten(2, 3)) + tokens.narrow(1, 0, kept);
        self.narrow.linear(&self.widen.linear(&self.mlp_norm.normalise(&tokens)).gelu_("none")) + tokens
    }
}

impl Layer {
    fn linear(&self, input: &Tensor) -> Tensor {
        input.linear(&self.weight, Some(&self.bias))
    }

    fn normalise(&self, input: &Tensor) -> Tensor {
        input.layer_norm(self.weight.size(), Some(&self.weight), Some(&self.bias), NORM_EPSILON, false)
    }

    /// The same linear layer, with each output multiplied by its `scale`.
    fn scaled(self, scale: &Tensor) -> Self {
        Self { weight: self.weight * scale.unsqueeze(1), bias: self.bias * scale }
    }
}
