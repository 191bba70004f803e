/* What we use of XLA's FFI, xla/ffi/api/c_api.h, so that the module builds without jaxlib. They are
 * lists, which xla.c turns into declarations and a test compares with the real header. A struct may
 * stop short of the real one's end. Enumerations are `unsigned`. */
#ifndef HURSTLE_BINDING_XLA_DECLARATIONS_H
#define HURSTLE_BINDING_XLA_DECLARATIONS_H

/* The version of the API that these are of. */
enum { XLA_MAJOR_VERSION = 0, XLA_MINOR_VERSION = 4 };

// clang-format off
#define XLA_CONSTANTS(X) \
    X(XLA_FFI_Extension_Metadata, 1) \
    X(XLA_FFI_Error_Code_INVALID_ARGUMENT, 3) \
    X(XLA_FFI_Error_Code_RESOURCE_EXHAUSTED, 8) \
    X(XLA_FFI_Error_Code_INTERNAL, 13) \
    X(XLA_FFI_AttrType_ARRAY, 1) \
    X(XLA_FFI_DataType_PRED, 1) \
    X(XLA_FFI_DataType_S8, 2) \
    X(XLA_FFI_DataType_S16, 3) \
    X(XLA_FFI_DataType_S32, 4) \
    X(XLA_FFI_DataType_S64, 5) \
    X(XLA_FFI_DataType_U8, 6) \
    X(XLA_FFI_DataType_U16, 7) \
    X(XLA_FFI_DataType_U32, 8) \
    X(XLA_FFI_DataType_U64, 9) \
    X(XLA_FFI_DataType_F16, 10) \
    X(XLA_FFI_DataType_F32, 11) \
    X(XLA_FFI_DataType_F64, 12) \
    X(XLA_FFI_DataType_BF16, 16)

/* S(name, members) for each struct, and in it M(type, name) for each member. */
#define XLA_HEAD(M) M(size_t, struct_size) M(void *, extension_start)
#define XLA_STRUCTS(S, M) \
    S(XLA_FFI_InternalExtension, M(size_t, struct_size) M(unsigned, type) M(void *, next)) \
    S(XLA_FFI_Api_Version, XLA_HEAD(M) M(int, major_version) M(int, minor_version)) \
    S(XLA_FFI_Metadata, M(size_t, struct_size) M(XLA_FFI_Api_Version, api_version) \
      M(uint32_t, traits) M(int64_t, state_type_id)) \
    S(XLA_FFI_Metadata_Extension, M(XLA_FFI_InternalExtension, extension_base) \
      M(XLA_FFI_Metadata *, metadata)) \
    S(XLA_FFI_Error_Create_Args, XLA_HEAD(M) M(const char *, message) M(unsigned, errc)) \
    S(XLA_FFI_Stream_Get_Args, XLA_HEAD(M) M(void *, ctx) M(void *, stream)) \
    S(XLA_FFI_DeviceOrdinal_Get_Args, XLA_HEAD(M) M(void *, ctx) M(int32_t, device_ordinal)) \
    S(XLA_FFI_Buffer, XLA_HEAD(M) M(unsigned, dtype) M(void *, data) M(int64_t, rank) \
      M(int64_t *, dims)) \
    S(XLA_FFI_Array, M(unsigned, dtype) M(size_t, size) M(void *, data)) \
    S(XLA_FFI_Args, XLA_HEAD(M) M(int64_t, size) M(unsigned *, types) M(void **, args)) \
    S(XLA_FFI_Rets, XLA_HEAD(M) M(int64_t, size) M(unsigned *, types) M(void **, rets)) \
    S(XLA_FFI_Attrs, XLA_HEAD(M) M(int64_t, size) M(unsigned *, types) M(void *, names) \
      M(void **, attrs)) \
    S(XLA_FFI_Api, XLA_HEAD(M) M(XLA_FFI_Api_Version, api_version) M(void *, internal_api) \
      M(xla_function *, XLA_FFI_Error_Create) M(xla_function *, XLA_FFI_Error_GetDetails) \
      M(xla_function *, XLA_FFI_Error_Destroy) M(xla_function *, XLA_FFI_Handler_Register) \
      M(xla_function *, XLA_FFI_Stream_Get) M(xla_function *, XLA_FFI_Type_Register) \
      M(xla_function *, XLA_FFI_InvokeContext_Get) M(xla_function *, XLA_FFI_State_Set) \
      M(xla_function *, XLA_FFI_State_Get) M(xla_function *, XLA_FFI_DeviceMemory_Allocate) \
      M(xla_function *, XLA_FFI_DeviceMemory_Free) M(xla_function *, XLA_FFI_ThreadPool_Schedule) \
      M(xla_function *, XLA_FFI_ThreadPool_NumThreads) M(xla_function *, XLA_FFI_Future_Create) \
      M(xla_function *, XLA_FFI_Future_SetAvailable) M(xla_function *, XLA_FFI_Future_SetError) \
      M(xla_function *, XLA_FFI_RunId_Get) M(xla_function *, XLA_FFI_DeviceOrdinal_Get)) \
    S(XLA_FFI_CallFrame, XLA_HEAD(M) M(const XLA_FFI_Api *, api) M(void *, ctx) \
      M(unsigned, stage) M(XLA_FFI_Args, args) M(XLA_FFI_Rets, rets) M(XLA_FFI_Attrs, attrs))
// clang-format on

/* Each of those that we call takes its struct of arguments, and gives an error or NULL. */
typedef void *xla_function(void *arguments);

#endif
