"""One update of each player from the published equations, with a plain loop over chains."""

import torch
from losses import critic_loss, generator_loss, kernels, mmd2, moved, partners, repulsion
from networks import Network, features, generate
from recent import frozen_features
from torch.nn import functional as F
from torch.nn.functional import relu

ON_FEATURES = ("mmd", "cramer", "san")


def packed(samples, count):
    return torch.stack([torch.cat(list(pack), -1) for pack in samples.split(count)])


def slope(function, samples):
    """The norm of each sample's gradient of `function`."""
    x = samples.detach().requires_grad_()
    return torch.autograd.grad(function(x).sum(), x, create_graph=True)[0].flatten(1).norm(dim=1)


class Game:
    def __init__(self, spec, inputs, turn):
        self.spec, self.inputs, self.turn = spec, inputs, turn
        self.labels = spec["labels"] or {}
        self.generators, self.critics = self.networks("generator"), self.networks("critic")
        self.real, self.real_classes = packed(self.given("real"), spec["critic"]["pack"]), self.given("real_classes")
        # Only fakes have a gradient.
        self.critics[0].views = lambda images: self.given("fake_views" if images.requires_grad else "real_views")
        # Each generator's samples, with their classes.
        self.fakes = [self.fake(chain, net) for chain, net in enumerate(self.generators)]

    def given(self, name):
        return self.inputs[f"{self.turn}/{name}"]

    def networks(self, player):
        prefix = f"{player}."
        names = sorted((key for key in self.inputs if key.startswith(prefix)), key=lambda k: self.inputs[f"offset.{k}"])
        return [
            Network(self.spec[player], {name.removeprefix(prefix): self.inputs[name][chain] for name in names})
            for chain in range(self.spec["chains"][player])
        ]

    def fake(self, chain, net):
        inputs = self.given("latents")[chain]
        net.noise = lambda layer: self.given(f"{chain}.{layer}.noise")
        if self.labels.get("conditional"):
            net.classes = self.given("fake_classes")[chain]
            inputs = torch.cat([inputs, F.one_hot(net.classes, self.inputs["critic.classes.bias"].shape[-1])], 1)
        return packed(generate(net, inputs, self.given("real").shape[1:]), self.spec["critic"]["pack"]), net.classes

    def score(self, critic, samples, classes):
        """The scores, and the part of them that a gradient constraint is on."""
        phi = features(critic, samples)
        v = critic.linear("score", phi)[..., 0]
        if v.dim() == 2:
            return v, v.mean(1)
        match self.labels.get("head", {}).get("type"):
            case "k-plus-one":
                logits = critic.linear("classes", phi)
                return (logits.softmax(1) * logits).sum(1) - v, v
            case "fake-class":
                v = critic.linear("classes", phi).logsumexp(1) - v
            case "projection":
                v = v + critic.linear("classes", phi)[range(len(v)), classes]
        return v, v

    def slopes(self, critic, batches):
        """The norm of each sample's input gradient."""
        return torch.cat([slope(lambda x, y=y: self.score(critic, x, y)[1], samples) for samples, y in batches])

    def between(self):
        mixing = self.given("mixing").view(len(self.fakes), -1, *[1] * (self.real.dim() - 1))
        return [((1 - u) * self.real + u * x, y) for u, (x, y) in zip(mixing, self.fakes, strict=True)]

    def critic_loss_on_features(self, critic):
        objective = self.spec["objective"]
        if objective["type"] == "san":
            w = critic.weight("score")[:, 0]
            real, fake = (w.norm() * features(critic, x) for x in (self.real, torch.cat([x for x, _ in self.fakes])))
            omega = w / w.norm()
            hinge = relu(1 - real @ omega.detach()).mean() + relu(1 + fake @ omega.detach()).mean()
            return hinge - (real.detach() @ omega).mean() + (fake.detach() @ omega).mean()

        def h(x):
            return critic.linear("score", features(critic, x))

        real, fakes = h(self.real), torch.stack([h(x) for x, _ in self.fakes])
        if objective["type"] == "cramer":
            losses = []
            for (fake, _), other, (mixed, _) in zip(self.fakes, partners(fakes), self.between(), strict=True):

                def c(x, other=other):
                    return (h(x) - other).norm(dim=1) - h(x).norm(dim=1)

                losses.append((c(fake) - c(self.real) + objective["lambda"] * (slope(c, mixed) - 1) ** 2).mean())
            return sum(losses) / len(losses)
        fake = fakes.flatten(0, 1)
        if objective["repulsive"]:
            return repulsion(objective, real, fake)

        def witness(x):
            return kernels(objective, h(x), real).mean(1) - kernels(objective, h(x), fake).mean(1)

        penalty = ((slope(witness, torch.cat([x for x, _ in self.between()])) - 1) ** 2).mean()
        size = ((real**2).mean() + (fake**2).mean()) / 2
        return objective["lambda"] * penalty + objective["decay"] * size - mmd2(objective, real, fake)

    def generator_loss_on_features(self, critic, samples):
        objective = self.spec["objective"]
        if objective["type"] == "san":
            return -(features(critic, samples) @ critic.weight("score")).mean()
        real, fake = (critic.linear("score", features(critic, x)) for x in (self.real, samples))
        if objective["type"] == "mmd":
            return mmd2(objective, real, fake)
        other = fake.roll(1, 0)
        return ((real - fake).norm(dim=1) + (real - other).norm(dim=1) - (fake - other).norm(dim=1)).mean()

    def mean_product(self, critic, samples):
        if critic.spec["type"] == "projected":
            gaps = frozen_features(critic, samples.permute(0, 3, 1, 2))
        else:
            gaps = features(critic, samples) - features(critic, self.real).mean(0)
        return torch.stack([gaps[i] @ gaps[j] for i in range(len(gaps)) for j in range(i)]).mean()

    def path_length(self, term, chain):
        """The term of one generator, and its next moving mean."""
        z, y = self.given("latents")[chain].clone().requires_grad_(), self.given("directions")[chain]
        product = (generate(self.generators[chain], z, y.shape[1:]) * y).sum() / (y.shape[1] * y.shape[2]) ** 0.5
        lengths = torch.autograd.grad(product, z, create_graph=True)[0].norm(dim=1)
        mean = self.inputs["regularizer.path-length.mean"][chain]
        return term["weight"] * ((lengths - mean) ** 2).mean(), mean.lerp(lengths.mean(), term["rate"])

    def cross_entropy(self, critic, samples, classes):
        return F.cross_entropy(critic.linear("classes", features(critic, samples)), classes)

    def unlabelled_loss(self, term, logits):
        """Without noise or augmentation, every pass gives these logits."""
        p = logits.softmax(1)
        if term["type"] == "iic":
            joint = p.T @ p / len(p)
            return -term["weight"] * (joint * (joint / torch.outer(p.mean(0), p.mean(0))).log()).sum()
        sure = p.amax(1) >= term["confidence"]
        consistency = (F.cross_entropy(logits, p.argmax(1), reduction="none") * sure).mean()
        return term["weight"] * consistency * (term["start"] == 0)

    def one_critic(self, chain, critic):
        """Its loss, and what it remembers afterwards."""
        objective, real, memory = self.spec["objective"], [(self.real, self.real_classes)], {}
        r = self.score(critic, *real[0])[0]
        f = torch.stack([self.score(critic, *fake)[0] for fake in self.fakes])
        loss = (
            self.critic_loss_on_features(critic) if objective["type"] in ON_FEATURES else critic_loss(objective, r, f)
        )
        if objective["type"] == "wgan-gp":
            excess = self.slopes(critic, self.between()) - 1
            loss = loss + objective["lambda"] * ((relu(excess) if objective["one_sided"] else excess) ** 2).mean()
        if objective["type"] in ("fisher", "sobolev"):
            sizes = (r, f) if objective["type"] == "fisher" else [self.slopes(critic, x) for x in (real, self.fakes)]
            excess = sum((size**2).mean() / 2 for size in sizes) - 1
            multiplier = self.inputs["objective.lambda"][chain]
            loss = loss + multiplier * excess + objective["rho"] / 2 * excess**2
            memory["objective.lambda"] = multiplier + objective["rho"] * excess
        for term in self.spec["regularizers"]:
            if term["type"] == "lecam":
                mean = {side: self.inputs[f"regularizer.lecam.{side}"][chain] for side in ("real", "fake")}
                excess = (relu(r - mean["fake"]) ** 2).mean() + (relu(mean["real"] - f) ** 2).mean()
                loss = loss + term["lambda"] * excess
                for side, scores in (("real", r), ("fake", f)):
                    memory[f"regularizer.lecam.{side}"] = mean[side].lerp(scores.mean(), 1 - term["decay"])
            elif term["type"] in ("iic", "fixmatch"):
                loss = loss + self.unlabelled_loss(term, critic.linear("classes", features(critic, self.real)))
            elif term["type"] == "dragan":
                step = self.given("reach").view(-1, 1, 1, 1) * 0.5 * self.real.std(correction=0) * self.given("jitter")
                loss = loss + term["lambda"] * ((self.slopes(critic, [(self.real + step, None)]) - 1) ** 2).mean()
            elif term["type"] == "bcr":
                fake = torch.cat([x for x, _ in self.fakes])
                for side, samples, scores in (("real", self.real, r), ("fake", fake, f.flatten())):
                    again = self.score(critic, moved(samples, self.given(f"{side}_changes")), None)[0]
                    loss = loss + term["lambda"] * ((scores - again) ** 2).mean()
            elif term["type"] in ("r1", "r2"):
                slopes = self.slopes(critic, real if term["type"] == "r1" else self.fakes)
                loss = loss + term["gamma"] / 2 * (slopes**2).mean()
        if self.spec["objective"]["type"] == "f-gan":
            squares_of_slopes = sum((self.slopes(critic, side) ** 2).mean() for side in (real, self.fakes))
            loss = loss + self.spec["objective"]["gamma"] / 2 * squares_of_slopes
        if self.labels:
            labelled = self.given("labelled"), self.given("labelled_classes")
            loss = loss + self.labels["critic_weight"] * self.cross_entropy(critic, *labelled)
        return loss, memory

    def positive_gap(self, critic):
        f = torch.stack([self.score(critic, *fake)[0] for fake in self.fakes])
        return relu(self.score(critic, self.real, self.real_classes)[0].mean() - f.mean()).detach()

    def update_critics(self):
        losses, memories = zip(*(self.one_critic(*pair) for pair in enumerate(self.critics)), strict=True)
        objective = self.spec["objective"]

        def decay(critic, name):
            if name.startswith(("score.", "classes.")):
                return objective.get("head_decay", 0)
            return objective.get("feature_decay", 0) + objective.get("gap_decay", 0) * gaps.get(critic, 0)

        gaps = {critic: self.positive_gap(critic) for critic in self.critics if objective.get("gap_decay")}
        results = self.descend(self.critics, losses, decay)
        if objective["type"] == "wgan-clip":
            results["critic/weights"] = results["critic/weights"].clamp(-objective["clip"], objective["clip"])
        return results | {name: torch.stack([memory[name] for memory in memories]) for name in memories[0]}

    def update_generators(self):
        terms, memory = {term["type"]: term for term in self.spec["regularizers"]}, {}

        def against(critic, fake):
            r, f = self.score(critic, self.real, self.real_classes)[0], self.score(critic, *fake)[0]
            if self.spec["objective"]["type"] in ON_FEATURES:
                return self.generator_loss_on_features(critic, fake[0])
            loss = generator_loss(self.spec["objective"], r, f)
            if term := terms.get("feature-matching"):
                gap = features(critic, self.real).mean(0) - features(critic, fake[0]).mean(0)
                loss = loss + term["weight"] * (gap**2).sum()
            if term := terms.get("mean-matching"):
                loss = loss + term["weight"] * self.mean_product(critic, fake[0])
            if self.labels.get("conditional"):
                loss = loss + self.labels["generator_weight"] * self.cross_entropy(critic, *fake)
            return loss

        losses = [torch.stack([against(critic, fake) for critic in self.critics]).mean() for fake in self.fakes]
        if term := terms.get("path-length"):
            penalties, means = zip(*(self.path_length(term, chain) for chain in range(len(losses))), strict=True)
            losses = [loss + penalty for loss, penalty in zip(losses, penalties, strict=True)]
            memory["regularizer.path-length.mean"] = torch.stack(means)
        return self.descend(self.generators, losses, lambda *_: 0) | memory

    def outputs(self):
        """The fakes, and each critic's score of each real sample."""
        scores = [self.score(critic, self.real, self.real_classes)[1] for critic in self.critics]
        return {"fakes": torch.stack([x for x, _ in self.fakes]).flatten(), "scores": torch.cat(scores)}

    def descend(self, nets, losses, decay):
        def flat_gradient(net, loss):
            parts = torch.autograd.grad(loss, list(net.weights.values()), retain_graph=True, materialize_grads=True)
            named = zip(net.weights.items(), parts, strict=True)
            return torch.cat([(part + decay(net, name) * weight).flatten() for (name, weight), part in named])

        gradient = torch.stack([flat_gradient(*pair) for pair in zip(nets, losses, strict=True)])
        weights = torch.stack([torch.cat([part.flatten() for part in net.weights.values()]) for net in nets])
        results = {
            "loss": torch.stack([sum(losses) / len(losses), torch.ones(())]),
            "gradient": gradient,
            "weights": weights - self.spec["sampler"]["lr"] * gradient,
        }
        results |= {layer: torch.stack([net.running[layer] for net in nets]) for layer in nets[0].running}
        return {f"{self.turn}/{name}": value for name, value in results.items()}
