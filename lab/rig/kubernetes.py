"""A temporary Kubernetes API server on the loopback address. It has no node, so it runs no pod."""

import secrets
import subprocess

from . import conda
from .processes import Process, free_port, temp_dir, wait_until


class Kubernetes:
    def __init__(self) -> None:
        programs = conda.install("kubernetes-1.34", ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"])
        folder = temp_dir()
        etcd_url = f"http://127.0.0.1:{free_port()}"
        etcd_flags = [f"--listen-client-urls={etcd_url}", f"--advertise-client-urls={etcd_url}"]
        Process([programs / "etcd", *etcd_flags, f"--listen-peer-urls=http://127.0.0.1:{free_port()}"], cwd=folder)

        token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters")
        port = free_port()
        Process(["openssl", "genrsa", "-out", folder / "accounts.key"]).wait_for_success()
        server_flags = [
            f"--etcd-servers={etcd_url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=lab",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.0.0.0/24",
        ]
        server = Process([programs / "kube-apiserver", *server_flags], cwd=folder)
        self._kubectl = [
            str(programs / "kubectl"),
            "--kubeconfig=/dev/null",
            f"--cache-dir={folder}",
            f"--server=https://127.0.0.1:{port}",
            f"--certificate-authority={folder / 'apiserver.crt'}",
            f"--token={token}",
        ]

        def is_ready() -> bool:
            server.assert_running()
            return subprocess.run([*self._kubectl, "get", "--raw=/readyz"], capture_output=True).returncode == 0

        wait_until("the API server is ready", is_ready, interval=0.5)

    def kubectl(self, *arguments: str, input: str | None = None) -> str:
        """Runs a command that must succeed without a warning, and returns its output."""
        command = [*self._kubectl, "--warnings-as-errors", *arguments]
        result = subprocess.run(command, input=input, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout
