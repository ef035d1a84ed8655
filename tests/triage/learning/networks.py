"""A hand-made network in place of the shipped one, so that no test of learning leans on what training produced."""

import numpy as np
from msgspec import structs
from onnx import TensorProto, helper, numpy_helper

from model.bundle import NETWORK, assemble
from model.meaning import meaning
from model.scorer import Scorer
from tests.support import T0, WEB, Bench, scorer
from triage.learning.registry import bundle_in_force, signed
from triage.scenarios import alerts
from wazuh_integration.parser import parse

# It knows these as plain noise, at any rate, and suppresses them unless they score high.
_COVERED = (alerts.web_error("10.0.0.50"), alerts.antivirus_update())


def network(logit=3.0):
    """It gives web alerts and commands that logit, and everything else one of -5."""
    shipped = scorer().bundle
    features, window = shipped.manifest.features, shipped.manifest.settings.window
    weights = np.zeros((window, len(features)), np.float32)
    weights[-1, [features.index("web"), features.index("has command")]] = (logit + 5) / 255
    constants = {"weights": weights, "axes": np.array([1, 2]), "bias": np.float32(-5)}
    nodes = [
        helper.make_node("Cast", ["features"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["floats", "weights"], ["weighted"]),
        helper.make_node("ReduceSum", ["weighted", "axes"], ["sum"], keepdims=0),
        helper.make_node("Add", ["sum", "bias"], ["logit"]),
    ]
    inputs = [
        helper.make_tensor_value_info("features", TensorProto.UINT8, [None, *weights.shape]),
        helper.make_tensor_value_info("priors", TensorProto.FLOAT, [None, window]),
    ]
    output = helper.make_tensor_value_info("logit", TensorProto.FLOAT, [None])
    values = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "by hand", inputs, [output], values)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    grounds = {meaning(parse(alerts.raised(body, WEB, T0)).rule)[0]: (255, 255) for body in _COVERED}
    manifest = structs.replace(shipped.manifest, threshold=0.8, grounds=grounds)
    return assemble(manifest, shipped.files | {NETWORK: model.SerializeToString()})


def take_up_model(site):
    site.restart(Scorer(bundle_in_force(site.config, site.store), "cpu"))


def wary_site(folder, logit=3.0, **settings):
    """A site whose config names that network."""
    site = Bench(folder, model="model", **settings)
    signed(network(logit), site.config).save(folder / "model")
    take_up_model(site)
    return site
