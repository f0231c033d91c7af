"""One update of each player from the published equations, with a plain loop over chains."""

import torch
from networks import Network, features, generate
from torch.nn import functional as F
from torch.nn.functional import relu, softplus


def critic_loss(objective, r, f):
    """For real scores `[B]` and fake scores `[generators, B]`, without any constraint."""
    match objective["type"]:
        case "standard":
            return softplus(-r).mean() + softplus(f).mean()
        case "hinge":
            return relu(1 - r).mean() + relu(1 + f).mean()
        case "least-squares":
            return ((r - 1) ** 2).mean() / 2 + (f**2).mean() / 2
        case "relativistic":
            return softplus(f - r).mean()
    return f.mean() - r.mean()


def generator_loss(objective, r, f):
    match objective["type"]:
        case "standard":
            return -softplus(f).mean() if objective["loss"] == "minimax" else softplus(-f).mean()
        case "least-squares":
            return ((f - 1) ** 2).mean() / 2
        case "relativistic":
            return softplus(r - f).mean()
    return -f.mean()


class Game:
    def __init__(self, spec, inputs, turn):
        self.spec, self.inputs, self.turn = spec, inputs, turn
        self.labels = spec["labels"] or {}
        self.generators, self.critics = self.networks("generator"), self.networks("critic")
        self.real, self.real_classes = self.given("real"), self.given("real_classes")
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
        if self.labels.get("conditional"):
            net.classes = self.given("fake_classes")[chain]
            inputs = torch.cat([inputs, F.one_hot(net.classes, self.inputs["critic.classes.bias"].shape[-1])], 1)
        return generate(net, inputs, self.real.shape[1:]), net.classes

    def score(self, critic, samples, classes):
        """The scores, and the part of them that a gradient constraint is on."""
        phi = features(critic, samples)
        v = critic.linear("score", phi)[:, 0]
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
        norms = []
        for samples, classes in batches:
            x = samples.detach().requires_grad_()
            (gradient,) = torch.autograd.grad(self.score(critic, x, classes)[1].sum(), x, create_graph=True)
            norms.append(gradient.flatten(1).norm(dim=1))
        return torch.cat(norms)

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
        loss = critic_loss(objective, r, f)
        if objective["type"] == "wgan-gp":
            mixing = self.given("mixing").view(*f.shape, *[1] * (self.real.dim() - 1))
            between = [((1 - u) * self.real + u * x, y) for u, (x, y) in zip(mixing, self.fakes, strict=True)]
            loss = loss + objective["lambda"] * ((self.slopes(critic, between) - 1) ** 2).mean()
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
            else:
                slopes = self.slopes(critic, real if term["type"] == "r1" else self.fakes)
                loss = loss + term["gamma"] / 2 * (slopes**2).mean()
        if self.labels:
            labelled = self.given("labelled"), self.given("labelled_classes")
            loss = loss + self.labels["critic_weight"] * self.cross_entropy(critic, *labelled)
        return loss, memory

    def update_critics(self):
        losses, memories = zip(*(self.one_critic(*pair) for pair in enumerate(self.critics)), strict=True)
        objective = self.spec["objective"]

        def decay(name):
            return objective.get("head_decay" if name.startswith(("score.", "classes.")) else "feature_decay", 0)

        results = self.descend(self.critics, losses, decay)
        if objective["type"] == "wgan-clip":
            results["critic/weights"] = results["critic/weights"].clamp(-objective["clip"], objective["clip"])
        return results | {name: torch.stack([memory[name] for memory in memories]) for name in memories[0]}

    def update_generators(self):
        def against(critic, fake):
            r, f = self.score(critic, self.real, self.real_classes)[0], self.score(critic, *fake)[0]
            loss = generator_loss(self.spec["objective"], r, f)
            if self.labels.get("conditional"):
                loss = loss + self.labels["generator_weight"] * self.cross_entropy(critic, *fake)
            return loss

        losses = [torch.stack([against(critic, fake) for critic in self.critics]).mean() for fake in self.fakes]
        return self.descend(self.generators, losses, lambda _: 0)

    def descend(self, nets, losses, decay):
        def flat_gradient(net, loss):
            parts = torch.autograd.grad(loss, list(net.weights.values()), retain_graph=True, materialize_grads=True)
            named = zip(net.weights.items(), parts, strict=True)
            return torch.cat([(part + decay(name) * weight).flatten() for (name, weight), part in named])

        gradient = torch.stack([flat_gradient(*pair) for pair in zip(nets, losses, strict=True)])
        weights = torch.stack([torch.cat([part.flatten() for part in net.weights.values()]) for net in nets])
        results = {
            "loss": torch.stack([sum(losses) / len(losses), torch.ones(())]),
            "gradient": gradient,
            "weights": weights - self.spec["sampler"]["lr"] * gradient,
        }
        results |= {layer: torch.stack([net.running[layer] for net in nets]) for layer in nets[0].running}
        return {f"{self.turn}/{name}": value for name, value in results.items()}
