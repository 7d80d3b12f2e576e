"""Applies deploy/kubernetes to a real API server, and runs the binary as the example's pod would."""

import base64
import json
import signal
from typing import Any

import requests

from rig.deployment import BINARY, Deployment
from rig.kafka import Kafka
from rig.kubernetes import Kubernetes
from rig.postgres import Postgres
from rig.processes import ROOT, Process, command_output, temp_dir, wait_until

EXAMPLE = ROOT / "deploy/kubernetes"
NAMESPACE = "--namespace=pin"


def apply_example(cluster: Kubernetes, settings: dict[str, str]) -> dict[str, Any]:
    """Follows the manual, and returns the objects by their kind."""
    cluster.kubectl("create", "namespace", "pin")
    levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
    cluster.kubectl("label", "namespace", "pin", *levels)
    environment = temp_dir() / "environment"
    environment.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    cluster.kubectl(NAMESPACE, "create", "secret", "generic", "pin-engagement", f"--from-env-file={environment}")
    cluster.kubectl(NAMESPACE, "apply", f"--filename={EXAMPLE}")
    stored = cluster.kubectl(NAMESPACE, "get", "deployment,service,pdb,ingress,secret", "--output=json")
    objects = json.loads(stored)["items"]

    # The server does not know the Prometheus Operator's kinds, so kubectl only parses them.
    for document in command_output(EXAMPLE / "monitoring.sh").split("\n---\n"):
        parsed = cluster.kubectl("annotate", "--local", "--filename=-", "parsed=yes", "--output=json", input=document)
        objects.append(json.loads(parsed))
    return {item["kind"]: item for item in objects}


def check_selectors(objects: dict[str, Any]) -> None:
    labels = objects["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert objects["Service"]["spec"]["selector"] == labels
    for kind in ("PodDisruptionBudget", "PodMonitor"):
        assert objects[kind]["spec"]["selector"]["matchLabels"] == labels, kind


def check_rules(rules: Any) -> None:
    file = temp_dir() / "rules.json"
    file.write_text(json.dumps(rules))
    alert_count = (ROOT / "deploy/alerts.yml").read_text().count("- alert:")
    assert f"{alert_count} rules found" in command_output("promtool", "check", "rules", file)


def check_ingress(ingress: Any) -> None:
    prefixes = tuple(path["path"] for rule in ingress["rules"] for path in rule["http"]["paths"])
    routes = json.loads(command_output("env", "-i", BINARY, "openapi"))["paths"]
    for path in [*routes, "/track-view.js", "/console", "/docs"]:
        is_private = path.startswith(("/api/internal", "/console", "/docs"))
        assert path.startswith(prefixes) != is_private, path


def check_pod(objects: dict[str, Any]) -> None:
    [container] = objects["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert container["image"].split(":")[-1] == command_output(BINARY, "--version").split()[-1]
    assert container["envFrom"] == [{"secretRef": {"name": objects["Secret"]["metadata"]["name"]}}]
    assert any(mount["mountPath"] == "/tmp" and not mount.get("readOnly") for mount in container["volumeMounts"])
    environment = {name: base64.b64decode(value).decode() for name, value in objects["Secret"]["data"].items()}
    environment |= {variable["name"]: variable["value"] for variable in container["env"]}
    process = Process([BINARY, *container["args"]], env=environment)
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    http = requests.Session()
    http.trust_env = False

    def wait_for_answer(port: str, path: str) -> None:
        def answers() -> bool:
            process.assert_running()
            try:
                # Like a pod's address, this one does not reach a server that listens only on 127.0.0.1.
                return http.get(f"http://127.0.0.2:{ports[port]}{path}", timeout=5).ok
            except requests.ConnectionError:
                return False

        wait_until(f"{path} answers on the port {port}", answers, timeout=60)

    [scrape] = objects["PodMonitor"]["spec"]["podMetricsEndpoints"]
    for request in (container["livenessProbe"]["httpGet"], container["readinessProbe"]["httpGet"], scrape):
        wait_for_answer(request["port"], request["path"])
    [service_port] = objects["Service"]["spec"]["ports"]
    wait_for_answer(service_port["targetPort"], "/track-view.js")

    process.stop(signal.SIGTERM)
    assert process.child.returncode == 0
    assert "is not a setting" not in process.log.read_text()


def main() -> None:
    settings = Deployment(Kafka(), Postgres().create_database()).environment
    objects = apply_example(Kubernetes(), settings)
    check_selectors(objects)
    check_rules(objects["PrometheusRule"]["spec"])
    check_ingress(objects["Ingress"]["spec"])
    check_pod(objects)
    print("The API server takes the example without a warning, and the binary answers its probes.")


if __name__ == "__main__":
    main()
