# Debian with a Perl or Ruby that has probes, and the tracer. See docs/guides/containers.md.
#
#   docker build -f Containerfile -t perl-probesmith .
#   docker build -f Containerfile -t ruby-probesmith --build-arg INTERPRETER=ruby --build-arg MINOR=3.3 .
#   docker build -f Containerfile --target tracer --output . .        # only ./probesmith-static

ARG BASE=debian:12
ARG INTERPRETER=perl
ARG MINOR=5.40

FROM $BASE AS kit
ENV DEBIAN_FRONTEND=noninteractive
COPY build/deps/kit /tmp/packages
RUN apt-get update && sed '/^#/d' /tmp/packages | xargs apt-get install -y --no-install-recommends dpkg-dev \
    libbz2-dev liblzma-dev libzstd-dev
COPY . /src
WORKDIR /src/_build
RUN autoreconf --install .. && ../configure && make -j"$(nproc)" static && \
    make install DESTDIR=/installed && cp probesmith-static /installed/usr/local/bin/probesmith

FROM scratch AS tracer
COPY --from=kit /src/_build/probesmith-static /

# The source package says what building it needs.
FROM kit AS packages
ARG INTERPRETER
ARG MINOR
RUN ./probesmith package deb "$INTERPRETER@$MINOR" --source-only --outdir /source && \
    apt-get build-dep -y --no-install-recommends /source/*.dsc && \
    ./probesmith package deb "$INTERPRETER@$MINOR" --outdir /packages && rm /packages/*-dbgsym_*

FROM $BASE
ARG INTERPRETER
ARG MINOR
ARG PACKAGE=$INTERPRETER$MINOR-probesmith
RUN --mount=from=packages,source=/packages,target=/mnt apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /mnt/*.deb ca-certificates netbase && \
    apt-get clean && rm -r /var/lib/apt/lists/*
COPY --from=kit /installed/ /
RUN /usr/local/share/probesmith/build/package/image/set-path "$PACKAGE"
ENV PATH=/usr/lib/$PACKAGE/bin:/usr/local/lib/$PACKAGE/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LANG=C.UTF-8
CMD ["bash"]
