# The context is workloads/: docker build -f http-server/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY latency /src/latency
COPY http-server /src/http-server
WORKDIR /src/http-server
RUN cc -static -s -O2 -fopenmp -o /http-server server.c ../latency/walk.c ../common/options.c

FROM scratch
COPY --from=build /http-server /http-server
ENTRYPOINT ["/http-server"]
