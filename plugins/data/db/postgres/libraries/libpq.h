/* The functions of libpq that the module uses, without their prefix. */
#ifndef TENON_DB_LIBPQ_H
#define TENON_DB_LIBPQ_H

#include <libpq-fe.h>

/* clang-format off */
#define TENON_LIBPQ_FUNCTIONS(X) \
  X(conninfoParse) X(conninfoFree) X(connectdbParams) X(finish) X(status) X(transactionStatus) \
  X(errorMessage) X(socket) X(setnonblocking) X(setNoticeProcessor) X(parameterStatus) \
  X(enterPipelineMode) X(pipelineSync) X(sendPrepare) X(sendQueryPrepared) X(setSingleRowMode) \
  X(flush) X(consumeInput) X(isBusy) X(getResult) X(notifies) X(freemem) \
  X(getCancel) X(cancel) X(freeCancel) \
  X(clear) X(resultStatus) X(resultErrorField) X(cmdStatus) X(cmdTuples) \
  X(nfields) X(fname) X(ftype) X(getisnull) X(getvalue) X(getlength)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared */
#define TENON_LIBPQ_MEMBER(name) __typeof__(PQ##name)* name;

struct Libpq {
  TENON_LIBPQ_FUNCTIONS(TENON_LIBPQ_MEMBER)
};

#endif
