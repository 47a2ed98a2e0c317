# The context is workloads/: docker build -t nodebench.local/pytorch-wide-deep:1 -f pytorch-wide-deep/Dockerfile .
FROM condaforge/miniforge3 AS build
RUN conda create --yes --prefix /torch --channel conda-forge python=3.12 numpy=2 'pytorch-cpu=2.13=cpu_generic*'

FROM debian:12-slim
# /usr/local/bin is on the default PATH, so the image also works when exported as a folder.
COPY --from=build /torch /usr/local
COPY pytorch-wide-deep/train.py /train.py
ENTRYPOINT ["python3", "/train.py"]
