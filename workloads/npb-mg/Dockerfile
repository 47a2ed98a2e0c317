# The context is workloads/: docker build -f npb-mg/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY npb-mg /src/npb-mg
WORKDIR /src/npb-mg
RUN cc -static -s -O3 -fopenmp -o /npb-mg \
    mg.c grid.c operators.c sweep.c charges.c ../common/nas.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /npb-mg /npb-mg
ENTRYPOINT ["/npb-mg"]
