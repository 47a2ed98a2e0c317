# The context is workloads/: docker build -f npb-ep/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY npb-ep /src/npb-ep
WORKDIR /src/npb-ep
RUN cc -static -s -O3 -fopenmp -fno-math-errno -fno-trapping-math -o /npb-ep \
    ep.c pairs.c ../common/nas.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /npb-ep /npb-ep
ENTRYPOINT ["/npb-ep"]
