"""Latency, throughput and memory of `serve`: python benchmarks/service.py [REQUESTS]

It fits the example news with the default encoder, and sends its headlines one to a request, over connections
that stay open. Memory is watched over REQUESTS (100,000) different texts. It needs Linux, for /proc.
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import polars as pl

import taxotopic as tt

EXAMPLES = Path(__file__).parents[1] / "examples"
HEADLINES = pl.read_csv(EXAMPLES / "news.csv")["text"].to_list()
CALLS, CLIENTS = 1600, 16


class Client:
    """A bare socket, since the clients share the cores with the service."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.replies = self.socket.makefile("rb")

    def send(self, line, content=None):
        body = b"" if content is None else json.dumps(content).encode()
        head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        self.socket.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        headers = b"".join(iter(self.replies.readline, b"\r\n"))
        assert headers.startswith(b"HTTP/1.1 200"), headers
        return json.loads(self.replies.read(int(re.search(rb"content-length: (\d+)", headers)[1])))

    def classify(self, text):
        return self.send("POST /classify", {"texts": [text]})


@contextmanager
def service(*arguments):
    """Its port and process id."""
    command = [sys.executable, "-m", "taxotopic", "serve", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if line.startswith("Serving"))
            yield int(re.search(r":(\d+)/", line)[1]), process.pid
        finally:
            process.terminate()


def milliseconds(call, text):
    start = time.perf_counter()
    call(text)
    return 1000 * (time.perf_counter() - start)


def cpu_seconds(pid):
    """Unlike the clock, this hardly depends on what else the machine does."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def summary(times):
    return f"median {np.median(times):.2f} ms, 99th percentile {np.percentile(times, 99):.1f} ms"


def crowd(port, clients, texts):
    """Each request's time, and the requests a second."""

    def one(number):
        client = Client(port)
        return [milliseconds(client.classify, text) for text in texts[number::clients]]

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        times = np.concatenate(list(pool.map(one, range(clients))))
    return times, len(texts) / (time.perf_counter() - start)


def speed(folder, fast):
    model, texts = tt.load(folder), list(islice(cycle(HEADLINES), CALLS))

    def in_python(text):
        return model.classify([text], fast=fast, quiet=True)

    in_python(texts[0])
    with service(folder, *["--fast"] * fast) as (port, pid):
        client = Client(port)
        print(f"  First request: {milliseconds(client.classify, texts[0]):.1f} ms")
        # In turns, so that a change in the machine's load meets both.
        turns = [
            [[milliseconds(call, text) for text in some] for call in (in_python, client.classify)]
            for some in np.reshape(texts, (-1, 100)).tolist()
        ]
        python, http = np.concatenate(turns, axis=1)
        start = time.process_time()
        list(map(in_python, texts))
        cost = 1000 * (time.process_time() - start) / CALLS
        print(f"  In Python: {summary(python)}; {cost:.2f} ms of CPU")
        print(f"  Over HTTP: {summary(http)}; {np.median(http) - np.median(python):+.2f} ms")
        for clients in (1, CLIENTS):
            start = cpu_seconds(pid)
            times, rate = crowd(port, clients, texts)
            cost = 1000 * (cpu_seconds(pid) - start) / CALLS
            print(
                f"  {clients} at once: {summary(times)}; {rate:,.0f} a second; {cost:.2f} ms of CPU",
                flush=True,
            )


def refit(folder):
    with service(folder, EXAMPLES / "news.csv") as (port, _):
        client, during = Client(port), []
        before = [milliseconds(client.classify, text) for text in HEADLINES]
        client.send("POST /page/refit/start")
        while "seconds" in client.send("GET /page/refit"):
            during += [milliseconds(client.classify, text) for text in HEADLINES[:50]]
        print(f"Before a refit: {summary(before)}\nDuring it: {summary(during)}", flush=True)


def memory(folder, requests, *options):
    with service(folder, *options) as (port, pid):
        step = requests // 10
        for done in range(step, requests + 1, step):
            numbered = zip(cycle(HEADLINES), range(done - step, done), strict=False)
            crowd(port, CLIENTS, [f"{text} x{number}" for text, number in numbered])
            resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
            print(f"After {done:,} requests: {int(resident) / 1024:.1f} MB", flush=True)


if __name__ == "__main__":
    os.environ.pop("TAXOTOPIC_CACHE", None)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        tt.fit(EXAMPLES / "topics.txt", EXAMPLES / "news.csv", output=folder, quiet=True)
        for fast in (False, True):
            print("With --fast" if fast else "Encoding each text")
            speed(folder, fast)
        refit(folder)
        memory(folder, int(sys.argv[1]) if sys.argv[1:] else 100_000)
