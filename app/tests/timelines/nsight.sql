-- A made-up export of Nsight Systems. Process 77 sees GPU 1 as its device 0, and process 78 uses the same
-- correlation id on GPU 0. A global id is the process times 2^24, plus the thread.
PRAGMA page_size = 1024;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'cudaMemcpyAsync_v3020'), (2, 'cudaLaunchKernel_v7000'), (3, 'cudaEventRecord_v3020'),
    (4, 'cudaStreamWaitEvent_v3020'), (5, 'cudaStreamSynchronize_v3020'), (6, 'void blur<3>(float *)'), (7, 'blur'),
    (8, 'sum'), (9, 'main'), (10, 'backward'), (11, 'poll'), (12, 'other');
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs INTEGER);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000);
CREATE TABLE PROCESSES (globalPid INTEGER, pid INTEGER, name TEXT);
INSERT INTO PROCESSES VALUES (77 << 24, 77, 'train');
CREATE TABLE ThreadNames (nameId INTEGER, globalTid INTEGER);
INSERT INTO ThreadNames VALUES (9, (77 << 24) + 7);
CREATE TABLE TARGET_INFO_GPU (id INTEGER, name TEXT);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'Small'), (1, 'Large');
CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId INTEGER, cudaId INTEGER, pid INTEGER);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 77);
CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, eventType INTEGER, text TEXT, globalTid INTEGER, textId INTEGER);
INSERT INTO NVTX_EVENTS VALUES (5000, 15000, 59, 'step', (77 << 24) + 7, NULL),
    (5250, 5700, 59, NULL, (77 << 24) + 7, 10), (10, NULL, 75, 'a domain', (77 << 24) + 7, NULL),
    (6000, NULL, 59, 'open', (77 << 24) + 7, NULL);
CREATE TABLE OSRT_API (start INTEGER, end INTEGER, globalTid INTEGER, nameId INTEGER);
INSERT INTO OSRT_API VALUES (5100, 9000, (77 << 24) + 8, 11);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, globalTid INTEGER, correlationId INTEGER, nameId INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (5100, 5200, (77 << 24) + 7, 1, 1), (5300, 5350, (77 << 24) + 7, 2, 2),
    (5400, 5410, (77 << 24) + 7, 3, 3), (5500, 5510, (77 << 24) + 7, 4, 4), (5600, 5650, (77 << 24) + 7, 5, 2),
    (5800, 9600, (77 << 24) + 7, 6, 5), (7000, 7040, (78 << 24) + 78, 2, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER,
    correlationId INTEGER, globalPid INTEGER, demangledName INTEGER, shortName INTEGER, registersPerThread INTEGER,
    gridX INTEGER, gridY INTEGER, gridZ INTEGER, blockX INTEGER, blockY INTEGER, blockZ INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (6000, 9001, 0, 7, 2, 77 << 24, 6, 7, 40, 8, 2, 1, 128, 1, 1),
    (9100, 9500, 0, 13, 5, 77 << 24, 8, 8, 16, 1, 1, 1, 32, 1, 1), (7100, 7150, 0, 7, 2, 78 << 24, 12, 12, 16, 1, 1, 1, 32, 1, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER,
    correlationId INTEGER, globalPid INTEGER, bytes INTEGER, copyKind INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (5250, 5900, 0, 7, 1, 77 << 24, 4096, 1), (9700, 9800, 0, 0, 0, 77 << 24, 64, 12);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (streamId INTEGER, correlationId INTEGER, globalPid INTEGER, eventId INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (7, 3, 77 << 24, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER,
    correlationId INTEGER, globalPid INTEGER, syncType INTEGER, eventId INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (5502, 5508, 0, 13, 4, 77 << 24, 2, 1),
    (5810, 9590, 0, 13, 6, 77 << 24, 3, 4294967295);
CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start INTEGER, globalPid INTEGER, deviceId INTEGER, bytes INTEGER,
    memoryOperationType INTEGER);
INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (9900, 77 << 24, 0, 4096, 1), (5010, 77 << 24, 0, 4096, 0),
    (5020, 77 << 24, 0, 64, 0);
