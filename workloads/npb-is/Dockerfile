# The context is workloads/: docker build -f npb-is/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY npb-is /src/npb-is
WORKDIR /src/npb-is
RUN cc -static -s -O3 -fopenmp -o /npb-is \
    is.c ranking.c ../common/nas.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /npb-is /npb-is
ENTRYPOINT ["/npb-is"]
