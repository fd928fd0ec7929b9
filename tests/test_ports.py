import socket

from tests.harness.processes import free_port


def test_a_port_is_dealt_once_and_a_server_can_take_it():
    ports = [free_port() for _ in range(500)]  # by chance alone, several would come twice
    assert len(set(ports)) == 500
    socket.create_server(("127.0.0.1", ports[0])).close()
