// Stands in for libvulkan.so.1, which is at REAL. The function FAILING says that the device is lost.
#include <dlfcn.h>
#include <string.h>

#define VK_ERROR_DEVICE_LOST -4

static void *(*device_function)(void *, const char *);

static int lose(void) { return VK_ERROR_DEVICE_LOST; }

static void *failing_device_function(void *device, const char *name) {
    return strcmp(name, FAILING) ? device_function(device, name) : lose;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    void *(*instance_function)(void *, const char *) = dlsym(dlopen(REAL, RTLD_NOW), __func__);
    void *real = instance_function(instance, name);
    if (!real || strcmp(name, "vkGetDeviceProcAddr")) return real;
    device_function = real;
    return failing_device_function;
}
