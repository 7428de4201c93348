from collections.abc import Callable

from torch import Tensor, nn

Outputs = Tensor | tuple[Tensor, ...]


class Wrap(nn.Module):
    """Calls a module another way: `Wrap(attention, lambda module, x: module(x, x, x))`.

    `call` must use the module that it is handed, since the export runs on a copy.
    """

    def __init__(self, module: nn.Module, call: Callable[..., Outputs]) -> None:
        super().__init__()
        self.module = module
        self.call = call

    def forward(self, *inputs: Tensor) -> Outputs:
        return self.call(self.module, *inputs)
