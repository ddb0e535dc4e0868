"""Carries the library's messages over an mpi4py communicator."""

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

_Result = TypeVar("_Result")

PIECE_BYTES = 1 << 30  # MPI counts are ints


class Ranks:
    """A duplicate of the communicator, so that our messages cannot match the program's."""

    def __init__(self, comm: Any) -> None:
        if not hasattr(comm, "Split_type"):
            raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
        self._mpi = importlib.import_module("mpi4py.MPI")
        self._require_mpi()
        if comm == self._mpi.COMM_NULL or comm.Is_inter():
            raise ValueError("comm must be an intracommunicator, and not COMM_NULL")
        self._comm = comm.Dup()
        self.rank: int = self._comm.rank
        self.size: int = self._comm.size
        node = self._comm.Split_type(self._mpi.COMM_TYPE_SHARED, key=self.rank)
        self.places = (self.rank, self.size, node.rank, node.size)
        node.Free()

    def _require_mpi(self) -> None:
        if not self._mpi.Is_initialized() or self._mpi.Is_finalized():
            raise RuntimeError("MPI is not running")

    def close(self) -> None:
        if self._comm and not self._mpi.Is_finalized():
            self._comm.Free()

    def agree(self, attempt: Callable[..., _Result], *arguments: Any) -> _Result:
        """If the attempt fails on any rank it does on all, so that none is left waiting."""
        self._require_mpi()
        if not self._comm:
            raise ValueError("the tracker is closed")
        try:
            result = attempt(*arguments)
        except Exception as error:
            self._first_failure(str(error) or type(error).__name__)
            raise
        failure = self._first_failure(None)
        if failure:
            raise ValueError(failure)
        return result

    def _first_failure(self, mine: str | None) -> str | None:
        failed = bytearray(self.size)
        self._comm.Allgather(bytes([mine is not None]), failed)
        rank = failed.find(1)
        return None if rank < 0 else f"rank {rank}: {self._comm.bcast(mine, root=rank)}"

    def gather(self, mine: bytes, every: memoryview) -> None:
        self._require_mpi()
        self._comm.Allgather(mine, every)

    def transpose(self, send: memoryview, receive: memoryview) -> None:
        self._comm.Alltoall(send, receive)

    def swap(
        self, send: memoryview, send_ends: memoryview, receive: memoryview, receive_ends: memoryview
    ) -> None:
        """Each call blocks, so none is left writing to the library's memory after an exception."""
        sent, received, nobody = send_ends.cast("q"), receive_ends.cast("q"), self._mpi.PROC_NULL
        for step in range(self.size):
            target, source = (self.rank + step) % self.size, (self.rank - step) % self.size
            going = send[sent[target] : sent[target + 1]]
            coming = receive[received[source] : received[source + 1]]
            while going or coming:
                self._comm.Sendrecv(
                    going[:PIECE_BYTES],
                    dest=target if going else nobody,
                    recvbuf=coming[:PIECE_BYTES],
                    source=source if coming else nobody,
                )
                going, coming = going[PIECE_BYTES:], coming[PIECE_BYTES:]
