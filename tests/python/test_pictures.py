"""Grids, surfaces and pictures, against geometry and the tool."""

import dataclasses

import matplotlib.image
import numpy as np
import pytest
import voroflip
from package_support import layouts


@pytest.fixture(scope="module")
def ball():
    """Positive within 12 sites of (20, 18, 16)."""
    z, y, x = np.ogrid[:34, :38, :42]
    return (12 - np.sqrt((x - 20) ** 2 + (y - 18) ** 2 + (z - 16) ** 2)).astype(np.float32)


@pytest.mark.parametrize("kernel", ["linear", "quadratic", "gaussian"])
@pytest.mark.parametrize("dim", [2, 3])
def test_a_grid_keeps_the_mass_and_its_centre(kernel, dim, device):
    generator = np.random.default_rng(dim)
    points, masses = generator.random((200, dim)) * (9, 5, 3)[:dim], generator.random(200)
    grid = voroflip.grid(points, 0.5, masses=masses, kernel=kernel, dtype=float, device=device)
    assert grid.values.sum() * 0.5**dim == pytest.approx(masses.sum())
    sites = np.indices(grid.values.shape)[::-1].reshape(dim, -1).T * grid.spacing + grid.origin
    centre = np.average(sites, axis=0, weights=grid.values.ravel())
    assert centre == pytest.approx(np.average(points, axis=0, weights=masses), abs=1e-3)


def test_a_periodic_grid(device):
    options = {"box": [(0, 4), (0, 2)], "periodic": "xy", "kernel": "linear", "device": device}
    grid = voroflip.grid(np.array([(0, 0.5)], np.float32), 1, **options)
    assert grid.values.tolist() == [[0.5, 0, 0, 0.5], [0, 0, 0, 0]]
    assert grid.origin == (0.5, 0.5)
    tilted = voroflip.grid([(0.5, 0)], 1, tilt=1, **options)
    assert tilted.values.tolist() == [[0.5, 0, 0, 0], [0, 0.5, 0, 0]]


def test_an_atom_has_its_radius(device):
    radii = voroflip.element_radii(["C", "o "])
    atoms = voroflip.grid([(0, 0, 0), (9, 0, 0)], 0.2, radii=radii, kernel="atoms", device=device)
    found = voroflip.surface(atoms, 1, device=device).droplets
    order = np.argsort(found["x"])
    assert found["area"][order] == pytest.approx(4 * np.pi * radii**2, rel=0.02)
    assert found["x"][order] == pytest.approx([0, 9], abs=0.1)


def test_a_sphere(ball, device):
    for field in layouts(ball).values():
        mesh = voroflip.surface(field, voxel=2, origin=(1, 2, 3), device=device)
        outward = (mesh.vertices - (41, 38, 35)) / 24
        assert np.linalg.norm(outward, axis=1) == pytest.approx(1, abs=0.01)
    assert np.allclose(mesh.normals, outward, atol=0.05)
    assert len(mesh.vertices) - len(mesh.faces) // 2 == 2, "Euler's relation"
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 24**3, rel=0.01)
    assert mesh.droplets["area"] == pytest.approx([4 * np.pi * 24**2], rel=0.01)
    assert voroflip.surface(ball, 99, normals=False).faces.shape == (0, 3)


def test_outlines_in_2d(foam, run):
    mesh = voroflip.surface(foam[0], periodic="xy")
    assert mesh.faces.shape == mesh.vertices.shape
    assert np.array_equal(mesh.droplets["size"], run.droplets.frame(0)["size"])


@pytest.mark.parametrize("ending", ["ply", "obj", "stl", "vtkhdf"])
def test_saved_meshes_are_the_tools(ball, tool, tmp_path, ending, capfd):
    paths = [tmp_path / f"{name}.{ending}" for name in ("tool", "command", "saved")]
    np.save(tmp_path / "ball.npy", ball)
    tool("surface", tmp_path / "ball.npy", "--dim", 3, "--threshold", 0, "-o", paths[0])
    voroflip.write_surface(ball, paths[1], dim=3, threshold=0)
    assert capfd.readouterr() == ("", "")
    mesh = voroflip.surface(ball)
    mesh.save(paths[2])
    assert len({path.read_bytes() for path in paths}) == 1
    with pytest.raises(ValueError, match="exists"):
        mesh.save(paths[2])
    dataclasses.replace(mesh, normals=None).save(paths[2], overwrite=True)
    with pytest.raises(ValueError, match="which the surface lacks"):
        dataclasses.replace(mesh, faces=mesh.faces + 1).save(paths[2], overwrite=True)


def test_a_ball_is_drawn_round(ball, device):
    with voroflip.Renderer(ball.shape, (-1, 1), background=(0, 0, 0), device=device) as renderer:
        renderer.put(ball)
        picture = renderer.draw((120, 100), azimuth=0, elevation=0, angle=0)
        rows, columns = np.nonzero(picture.any(axis=2))
        assert abs(np.ptp(rows) - np.ptp(columns)) <= 1
        assert len(rows) == pytest.approx(np.pi / 4 * (np.ptp(rows) + 1) ** 2, rel=0.08)
        renderer.put(ball, mask=ball < -5)
        renderer.set_shapes([(20, 18, 16)], radius=5, colour=(1, 0, 0))
        red, green, blue = renderer.draw((120, 100)).sum(axis=(0, 1))
        assert red > 3 * max(green, blue)
    with pytest.raises(ValueError, match="the renderer is closed"):
        renderer.draw((8, 8))


def test_stops_colour_a_flat_field(device):
    stops = [(0, 1, 0, 0, 1), (1, 0, 0, 1, 1)]
    renderer = voroflip.Renderer((4, 8), (0, 1), stops=stops, device=device)
    renderer.put(np.indices((4, 8))[1] >= 4)
    picture = renderer.draw((16, 8))
    assert picture[4, [2, 13]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_render_draws_what_the_tool_does(foam, foam_path, run, tool, tmp_path):
    words = "--input", foam_path, "--run", run.path, "--frame", 3, "--size", "128x96"
    tool("render", *words, "-o", tmp_path / "tool.png")
    picture = voroflip.render(foam, run=run, frame=3, size=(128, 96))
    assert picture._repr_png_() == (tmp_path / "tool.png").read_bytes()
    pictures = voroflip.render(path=tmp_path / "%d.png", run=run, size=64, movie="none")
    assert pictures.count == 12
    assert matplotlib.image.imread(pictures.last).shape == (48, 64, 3)


def test_report(foam, tmp_path):
    run = voroflip.track(foam, dim=2, periodic="xy", times=np.arange(12) / 8, mask=foam[0] < 9)
    run.report(tmp_path / "bare.html")
    run.report(tmp_path / "report.html", foam)
    pages = [(tmp_path / name).read_text() for name in ("bare.html", "report.html")]
    assert ["iVBORw0KGgo" in page for page in pages] == [False, True], "how a PNG starts in base64"


def test_bad_input(ball):
    for call, kind, message in [
        (lambda: voroflip.grid([(0, 0)], 1, dtype=int), ValueError, "dtype must be one of"),
        (lambda: voroflip.grid([(0, np.nan)], 1), ValueError, "finite"),
        (lambda: voroflip.grid([(0, 0, 0)], kernel="atoms"), ValueError, "radi"),
        (lambda: voroflip.grid([(0, 0)], masses=[1, 2]), ValueError, "masses has shape"),
        (lambda: voroflip.grid([(0, 0), (1e9, 1e9)], 1e-9), (ValueError, MemoryError), "sites"),
        (lambda: voroflip.element_radii(["Qq"]), ValueError, "'Qq'"),
        (lambda: voroflip.surface(ball[0, 0]), ValueError, "2 or 3 axes"),
        (lambda: voroflip.Renderer((4, 4), (1, 0)), ValueError, "range"),
        (lambda: voroflip.Renderer((4, 4), (0, 1)).put(ball), ValueError, "has shape"),
        (lambda: voroflip.Renderer((4, 4), (0, 1)).draw((0, 5)), ValueError, "side"),
        (lambda: voroflip.Renderer((4, 4), (0, 1)).draw((5, 5)), ValueError, "field|rows"),
        (lambda: voroflip.render(ball, colour="red"), TypeError, "did you mean colours"),
    ]:
        with pytest.raises(kind, match=message):
            call()
