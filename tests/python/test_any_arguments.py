"""Whatever a call is given, it returns or raises an exception that a caller would expect."""


def test_odd_arguments_raise_and_never_crash(script):
    printed = script("""
        import inspect, warnings
        warnings.simplefilter("ignore")
        field, points = foam[0, :24, :40].copy(), np.random.default_rng(1).random((30, 2)) * 20
        volume = np.stack([field] * 5)
        odd = [
            None, True, 0, -1, 1, 3, 2**31, -(2**63), 2**70, 0.5, -0.0, 1e-310, 1e308, np.nan,
            np.inf, 1j, "", "x", "xy", "none", "\\0", "\\udc80", b"x", (), (0, 0), (1, 2),
            (1, 2, 3), (np.nan, 1), [(0, 20), (0, 20)], [(5, 5), (1, 0)],
            [(-np.inf, 1), (0, 1e300)], [[], [1]], {}, {"a": 1}, slice(None), slice(3, 1), object(),
            field, field.T, field[:0], field > 0, volume, points, points[:1], points * np.inf,
            points * 1e200, points[:, 0], np.arange(30), np.zeros(()),
            np.zeros(field.shape, np.int32), np.zeros((2,) * 5), field.astype(">f8"),
        ]
        tracker, cloud = voroflip.Tracker(field.shape, threshold=0), voroflip.Tracker(dim=2)
        renderer = voroflip.Renderer(volume.shape, (-1, 1))
        renderer.put(volume)
        run = voroflip.track(foam[:3, :64, :64], dim=2, threshold=0, periodic="none")
        calls = [
            (voroflip.Tracker, dict(shape=field.shape, threshold=0)),
            (voroflip.Tracker, dict(dim=2)),
            (tracker.step, dict(field=field)),
            (tracker.sample, dict(name="mean", field=field)),
            (tracker.labels, {}),
            (cloud.step_points, dict(points=points)),
            (voroflip.label, dict(field=field)),
            (voroflip.triangulate, dict(points=points)),
            (voroflip.grid, dict(points=points, spacing=1)),
            (voroflip.grid, dict(points=points, kernel="atoms", radii=np.ones(30))),
            (voroflip.surface, dict(field=volume)),
            (voroflip.Renderer, dict(shape=volume.shape, range=(0, 1))),
            (renderer.put, dict(field=volume)),
            (renderer.set_shapes, dict(starts=[(1, 2, 3)])),
            (renderer.draw, dict(size=(8, 6))),
            (run.graph, dict(frame=1)),
            (run.cells, dict(frame=1)),
        ]
        calls = [(call, good, list(inspect.signature(call).parameters)) for call, good in calls]
        options = [name.replace("-", "_") for name in voroflip._core.options("track")]
        options = set(options) - {"output", "save_labels", "follow", "as"}
        calls.append((voroflip.track, dict(inputs=field, periodic="none"), ["inputs", *options]))
        expected = TypeError, ValueError, LookupError, MemoryError, FileNotFoundError
        returned = 0
        for call, good, names in calls:
            for name in sorted(names):
                for value in odd:
                    try:
                        made = call(**{**good, name: value})
                        returned += 1
                        if isinstance(made, voroflip.Tracker):
                            made.step(field) if made.shape else made.step_points(points)
                    except expected:
                        pass
                    except Exception as error:
                        print(call.__name__, name, repr(value)[:40], repr(error))
        assert returned > 500
    """)
    assert printed.splitlines() == []
