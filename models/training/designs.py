"""Every network that can be trained, by the kind of device and its name."""

from models.training.facing_net import FacingNet
from models.training.loop import Task
from models.training.paper_belt import Cgan, Classifier, Fcnn, NoisyCgan, NoisyFcnn
from models.training.paper_bench import BenchFcnn, PaperNet
from models.training.ringnet import IdealRingnet, Ringnet
from models.training.tank_net import TankNet

DESIGNS: dict[str, dict[str, type[Task]]] = {
    "belt": {
        "ringnet": Ringnet,
        "ringnet-ideal": IdealRingnet,
        "fcnn": Fcnn,
        "fcnn-30db": NoisyFcnn,
        "cgan": Cgan,
        "cgan-30db": NoisyCgan,
        "classifier": Classifier,
    },
    "bench": {"facing-net": FacingNet, "paper-net": PaperNet, "fcnn": BenchFcnn},
    "galvanic": {"tank-net": TankNet},
}
