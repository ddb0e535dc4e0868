// Times CGAL's Delaunay triangulation, on one core, of the points that `voroflip synth --points`
// wrote, and prints one JSON object. For benchmarks only: voroflip itself does not use CGAL.
#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_triangulation_3.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;

static size_t simplices_of(const CGAL::Delaunay_triangulation_2<Kernel> &mesh)
{
    return mesh.number_of_faces();
}

static size_t simplices_of(const CGAL::Delaunay_triangulation_3<Kernel> &mesh)
{
    return mesh.number_of_finite_cells();
}

template <class Mesh> static void time_mesh(const std::vector<typename Mesh::Point> &points)
{
    const auto start = std::chrono::steady_clock::now();
    const Mesh mesh(points.begin(), points.end());
    const std::chrono::duration<double, std::milli> ms = std::chrono::steady_clock::now() - start;
    std::printf("{\"droplets\": %zu, \"simplices\": %zu, \"frame_ms\": %.6g}\n", points.size(),
                simplices_of(mesh), ms.count());
}

int main(int argc, char **argv)
{
    constexpr int npy_prefix = 10;
    std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
    std::string header;
    std::getline(file.ignore(npy_prefix), header);
    size_t count = 0;
    int dim = 0;
    std::sscanf(header.c_str(), "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu, %d",
                &count, &dim);

    std::vector<Kernel::Point_2> flat;
    std::vector<Kernel::Point_3> solid;
    double at[3];
    while (dim == 2 && file.read(reinterpret_cast<char *>(at), 2 * sizeof *at))
        flat.emplace_back(at[0], at[1]);
    while (dim == 3 && file.read(reinterpret_cast<char *>(at), 3 * sizeof *at))
        solid.emplace_back(at[0], at[1], at[2]);
    if (count == 0 || flat.size() + solid.size() != count) {
        std::fprintf(stderr,
                     "usage: cgal-peer POINTS.npy, with doubles of shape (N, 2) or (N, 3)\n");
        return 2;
    }
    if (dim == 2)
        time_mesh<CGAL::Delaunay_triangulation_2<Kernel>>(flat);
    else
        time_mesh<CGAL::Delaunay_triangulation_3<Kernel>>(solid);
}
