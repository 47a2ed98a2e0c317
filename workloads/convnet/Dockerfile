# The context is workloads/: docker build -f convnet/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY convnet /src/convnet
WORKDIR /src/convnet
RUN cc -static -s -O3 -fopenmp -fno-math-errno -fno-trapping-math -o /convnet \
    convnet.c network.c convolution.c images.c ../common/gemm.c ../common/layers.c ../common/training.c \
    ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /convnet /convnet
ENTRYPOINT ["/convnet"]
