"""Peers for one BPTT update of the layered RNN."""

from functools import partial

from contract import Peer, Work

SYMBOLS, LAYERS, UNITS = 96, 4, 256
STEPS, UNSCORED = 250, 50
LEARNING_RATE = 2e-4


def update_pytorch(batch: int) -> Work:
    """One `nn.RNN` a layer, since a stacked one returns only its top layer's states."""
    import torch
    from torch.nn import functional

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    layers = torch.nn.ModuleList(torch.nn.RNN(UNITS if index else SYMBOLS, UNITS) for index in range(LAYERS))
    readout = torch.nn.Linear(LAYERS * UNITS, SYMBOLS)
    optimiser = torch.optim.SGD([*layers.parameters(), *readout.parameters()], lr=LEARNING_RATE)
    text = torch.randint(SYMBOLS, (STEPS + 1, batch))
    inputs, targets = functional.one_hot(text[:-1], SYMBOLS).float(), text[UNSCORED + 1 :].flatten()

    def work() -> float:
        states, scored = inputs, []
        for layer in layers:
            states = layer(states)[0]
            scored.append(states[UNSCORED:])
        loss = functional.cross_entropy(readout(torch.cat(scored, 2)).flatten(0, 1), targets, reduction="sum") / batch
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return float(loss.item())

    work()
    return work


PEERS = [
    Peer("lrnn-online", "PyTorch", partial(update_pytorch, 1)),
    Peer("lrnn-batch", "PyTorch", partial(update_pytorch, 32)),
]
