# The context is workloads/: docker build -f http-load/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY latency /src/latency
COPY http-load /src/http-load
WORKDIR /src/http-load
RUN cc -static -s -O2 -o /http-load load.c client.c ../latency/walk.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /http-load /http-load
ENTRYPOINT ["/http-load"]
