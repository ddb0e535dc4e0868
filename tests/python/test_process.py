"""Threads, forks, signals and other libraries, each in an interpreter of its own."""

import subprocess

import pytest

ENDLESS = "np.broadcast_to(foam[0], (10**7, *foam[0].shape))"
OPTIONS = "threshold=0, dim=2, periodic='xy', device='cpu'"


def test_ctrl_c_stops_track_and_keeps_its_frames(script):
    """The thread that interrupts runs only if the GIL is free."""
    script(f"""
        import glob, os, signal, threading, time
        def interrupt():
            while not glob.glob("run.h5.parts/0*.h5"):
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        threading.Thread(target=interrupt).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            voroflip.track({ENDLESS}, "run.h5", checkpoint=0.02, {OPTIONS})
        except KeyboardInterrupt:
            run = voroflip.open("run.h5")
        assert run.unfinished and len(run.droplets["x"]) == run.frames["droplets"].sum() > 0
    """)


def test_a_handler_that_calls_back_gets_an_exception(script):
    printed = script(f"""
        import signal
        run = voroflip.track(foam, {OPTIONS})
        signal.signal(signal.SIGALRM, lambda *_: run.close())
        signal.setitimer(signal.ITIMER_REAL, 0.3, 0.3)
        try:
            voroflip.track({ENDLESS}, {OPTIONS})
        except RuntimeError as error:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print(error)
    """)
    assert "in use by the call that this one interrupts" in printed


def test_step_frees_the_gil(script):
    script("""
        import sys, threading
        sys.setswitchinterval(1000)
        tracker = voroflip.Tracker(foam[0].shape, threshold=0, threads=1)
        go, ran = threading.Lock(), []
        go.acquire()
        threading.Thread(target=lambda: go.acquire() and ran.append(1)).start()
        go.release()
        for _ in range(20000):
            if not ran:
                tracker.step(foam[0])
        assert ran
    """)


def test_threads_share_a_tracker_and_a_run(script):
    script(f"""
        from concurrent.futures import ThreadPoolExecutor
        tracker = voroflip.Tracker(foam[0].shape, threshold=0, periodic="xy", threads=2)
        run = voroflip.track(foam, {OPTIONS})
        links = run.frames["links"][0]
        def work(turn):
            if turn % 20 == 0:
                assert len(voroflip.track(foam[:1], {OPTIONS}).links["a"]) == links
            try:
                frame = tracker.step(foam[0]).frame
                assert len(tracker.links["a"]) == len(run.links.frame(0)["b"]) == links
                if turn == 150:
                    tracker.close()
                    run.close()
                return frame
            except ValueError as error:
                assert "closed" in str(error)
        with ThreadPoolExecutor(4) as pool:
            frames = [frame for frame in pool.map(work, range(200)) if frame is not None]
        assert len(set(frames)) == len(frames) > 140
    """)


def test_a_forked_child_works_on(script):
    script(
        f"""
        import multiprocessing
        big = np.tile(foam[0], (8, 8))
        tracker = voroflip.Tracker(big.shape, threshold=0, threads=2, device="cpu")
        expected = tracker.step(big).droplets
        run = voroflip.track(foam, {OPTIONS})
        def work(frame):
            found = tracker.step(big).droplets, voroflip.label(big, threads=2)[1]
            return *found, len(run.links.frame(frame)["a"])
        with multiprocessing.get_context("fork").Pool(2) as pool:
            found = pool.map(work, range(4))
        assert found == [(expected, expected, links) for links in run.frames["links"][:4]]
        assert run.path.exists() and tracker.step(big).frame == 1
        """,
        OMP_NUM_THREADS="2",
    )


def test_a_fork_and_an_exit_during_a_command(script):
    printed = script(f"""
        import glob, os, threading, time
        endless = lambda: voroflip.track({ENDLESS}, "run.h5", checkpoint=0.02, {OPTIONS})
        threading.Thread(target=endless, daemon=True).start()
        while not glob.glob("run.h5.parts/0*.h5"):
            time.sleep(0.01)
        if os.fork() == 0:
            try:
                voroflip.open("run.h5")
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        assert os.wait()[1] == 0
    """)
    assert "was in use when this process was forked" in printed


@pytest.mark.parametrize("before", ["", "import h5py, scipy.spatial"])
def test_beside_h5py(script, before):
    script(
        f"""
        run = voroflip.track(foam, {OPTIONS})
        import h5py, pytest
        with h5py.File("foam.h5", "w") as file:
            file.create_dataset("rho", data=foam, compression="gzip")
            file.attrs["note"] = "text"
        with h5py.File(run.path) as file, h5py.File("foam.h5"):
            again = voroflip.track("foam.h5", {OPTIONS})
            assert np.array_equal(file["droplets/x"], again.droplets["x"])
            with pytest.raises(KeyError, match="absent"):
                file["absent"]
        assert np.array_equal(run.events["kind"], again.events["kind"])
        """,
        before=before,
    )


def test_a_locale_with_decimal_commas(script, tmp_path):
    (tmp_path / "comma").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    subprocess.run(["localedef", "-c", "-i", "comma", "./xx_XX"], cwd=tmp_path, capture_output=True)
    if not (tmp_path / "xx_XX/LC_NUMERIC").exists():
        pytest.skip("localedef cannot make a locale here")
    script(
        """
        import locale
        locale.setlocale(locale.LC_NUMERIC, "xx_XX")
        for frame in range(3):
            np.savetxt(f"field{frame}.txt", foam[frame])
        run = voroflip.track("field*.txt", threshold=0.25, periodic="xy", threads=2)
        assert run.settings["threshold"] == 0.25 and min(run.frames["droplets"]) > 100
        assert locale.localeconv()["decimal_point"] == ","
        """,
        LOCPATH=str(tmp_path),
    )


def test_ctrl_c_stops_a_statistic(script):
    script("""
        import signal
        points = np.random.default_rng(1).random((100, 2))
        run = voroflip.track(np.broadcast_to(points, (1500, 100, 2)), device="cpu")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        try:
            run.stats("msd", lag=1400)
        except KeyboardInterrupt:
            assert len(run.stats("msd", lag=2)) >= 2
        else:
            raise AssertionError("it was not stopped")
    """)


def test_following_takes_no_lock_and_changes_nothing_else(script):
    script(
        f"""
        import fcntl, h5py, os, pytest
        voroflip.track(foam, {OPTIONS})  # HDF5 reads its environment only at its first use
        os.mkdir("live")
        with h5py.File("live/1.h5", "w") as file:
            file["rho"] = foam
        with open("live/1.h5") as simulation:
            fcntl.flock(simulation, fcntl.LOCK_EX)
            run = voroflip.track("live", follow=True, settle=0.01, idle=0.3, {OPTIONS})
            assert len(run.frames) == len(foam)
            with pytest.raises(ValueError, match="cannot be opened"):
                voroflip.info("live/1.h5")
        assert os.system("printenv HDF5_USE_FILE_LOCKING") != 0
        """,
        before="import os; os.environ.pop('HDF5_USE_FILE_LOCKING', None)",
    )


def test_pool_workers_return_temporary_runs(script):
    script(f"""
        import functools, multiprocessing
        track = functools.partial(voroflip.track, {OPTIONS})
        whole = track(foam)
        pool = multiprocessing.get_context("fork").Pool(2)
        halves = pool.map(track, [foam[:6], foam[6:]])
        pool.close()
        pool.join()
        assert np.array_equal(np.hstack([run.droplets["x"] for run in halves]), whole.droplets["x"])
    """)


def test_idle_threads_spin_briefly_by_default(script):
    printed = script(
        "assert 'GOMP_SPINCOUNT' not in os.environ",
        before="""import os; os.dup2(1, 2)
for name in ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT"): os.environ.pop(name, None)
os.environ["OMP_DISPLAY_ENV"] = "verbose"
import voroflip""",
    )
    assert "GOMP_SPINCOUNT = '1000'" in printed
