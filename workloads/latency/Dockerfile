# The context is workloads/: docker build -f latency/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY latency /src/latency
WORKDIR /src/latency
RUN cc -static -s -O2 -fopenmp -o /latency latency.c walk.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /latency /latency
ENTRYPOINT ["/latency"]
