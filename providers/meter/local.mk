nobase_dist_pkgdata_DATA += \
	providers/meter/meter.c \
	providers/meter/meter_churn.c \
	providers/meter/meter_format.h \
	providers/meter/meter_holders.c \
	providers/meter/meter_join.c \
	providers/meter/meter_lane.c \
	providers/meter/meter_map.c \
	providers/meter/meter_memory.c \
	providers/meter/meter_node.c \
	providers/meter/meter_sample.c \
	providers/meter/meter_session.c \
	providers/meter/meter_site.c \
	providers/meter/meter_socket.c \
	providers/meter/meter_span.c \
	providers/meter/meter_stack.c \
	providers/meter/meter_thread.c \
	providers/meter/meter_ticket.c \
	providers/meter/meter_wishes.c

EXTRA_DIST += providers/meter/.clang-format
