/* The voxels of a 3D field as a texture, which the GPU filters itself. */
#include "render/texture.h"

#include "gpu.h"

#define CHECK(call) vf_gpu_check(device, call, __func__)

/* With an array on either side, a copy's extent is in elements, like the array's own. */
static cudaExtent extent_of(const vf_voxels *voxels)
{
    return make_cudaExtent(voxels->size[0], voxels->size[1], voxels->size[2]);
}

void vf_gpu_texture_create(vf_device *device, const vf_voxels *voxels, vf_texture *texture)
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<unsigned short>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, extent_of(voxels)));
    if (device->status != VF_OK)
        return;
    texture->array = resource.res.array.array;

    /* Integers are filtered only if they are read as fractions of their largest value. */
    cudaTextureDesc reading = {};
    reading.filterMode = cudaFilterModeLinear;
    reading.readMode = cudaReadModeNormalizedFloat;
    for (cudaTextureAddressMode &mode : reading.addressMode)
        mode = cudaAddressModeClamp;
    CHECK(cudaCreateTextureObject(&texture->object, &resource, &reading, nullptr));
}

void vf_gpu_texture_load(vf_device *device, const vf_voxels *voxels, const vf_texture *texture)
{
    const size_t rows = voxels->layer ? voxels->layer / voxels->row : voxels->size[1];
    cudaMemcpy3DParms copy = {};
    copy.srcPtr =
        make_cudaPitchedPtr(voxels->codes, voxels->row * sizeof(uint16_t), voxels->size[0], rows);
    copy.dstArray = (cudaArray_t)texture->array;
    copy.extent = extent_of(voxels);
    copy.kind = cudaMemcpyDeviceToDevice;
    CHECK(cudaMemcpy3DAsync(&copy, (cudaStream_t)device->stream));
}

void vf_gpu_texture_destroy(vf_device *device, vf_texture *texture)
{
    CHECK(cudaStreamSynchronize((cudaStream_t)device->stream));
    if (texture->object)
        CHECK(cudaDestroyTextureObject(texture->object));
    CHECK(cudaFreeArray((cudaArray_t)texture->array));
    *texture = {};
}
