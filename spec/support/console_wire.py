"""A client that does what curl will not: console_wire.py PORT MANNER, with the bytes on standard input.

Prints all that the console sent before it hung up.
  whole    sends them, and waits
  drip     then sends one more byte each fifth of a second, for up to a minute
  abandon  hangs up once the console has said "100 Continue"
"""

import select
import socket
import sys

port, manner = int(sys.argv[1]), sys.argv[2]
with socket.create_connection(("127.0.0.1", port), timeout=60) as peer:
    try:
        peer.sendall(sys.stdin.buffer.read())
        drops = 0
        while manner == "drip" and not select.select([peer], [], [], 0.2)[0]:
            drops += 1
            assert drops < 300, "the console is still listening"
            peer.sendall(b"x")
        while part := peer.recv(65536):
            sys.stdout.buffer.write(part)
            if manner == "abandon":
                peer.sendall(b"a start")
                break
    except (BrokenPipeError, ConnectionResetError):
        pass
