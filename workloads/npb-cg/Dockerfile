# The context is workloads/: docker build -f npb-cg/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY npb-cg /src/npb-cg
WORKDIR /src/npb-cg
RUN cc -static -s -O3 -fopenmp -o /npb-cg \
    cg.c generate.c multiply.c ../common/nas.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /npb-cg /npb-cg
ENTRYPOINT ["/npb-cg"]
