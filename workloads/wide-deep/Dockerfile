# The context is workloads/: docker build -f wide-deep/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY wide-deep /src/wide-deep
WORKDIR /src/wide-deep
RUN cc -static -s -O3 -fopenmp -fno-math-errno -fno-trapping-math -o /wide-deep \
    wide-deep.c model.c synthetic.c adult.c ../common/gemm.c ../common/layers.c ../common/training.c \
    ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /wide-deep /wide-deep
ENTRYPOINT ["/wide-deep"]
