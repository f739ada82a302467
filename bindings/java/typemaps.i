// How C types look from Java. The raw layer is private to the package.
%{
#include <stdlib.h>
#include <string.h>
%}
%include "enums.swg"
%javaconst(1);
%rename("%(strip:[GPUEMIT_])s", %$isenumitem) "";
%pragma(java) moduleclassmodifiers="final class"
%pragma(java) jniclassclassmodifiers="final class"
%pragma(java) jniclasscode=%{
  static {
    NativeLibraries.load();
  }
%}

%typemap(javaclassmodifiers) gpuemit_option "enum"
%typemap(javabody) enum SWIGTYPE %{
  private static final $javaclassname[] ALL = values();
  private final int value;

  $javaclassname(int value) {
    this.value = value;
  }

  int swigValue() {
    return value;
  }

  static $javaclassname swigToEnum(int value) {
    for ($javaclassname constant : ALL) {
      if (constant.value == value) return constant;
    }
    throw new IllegalArgumentException("no $javaclassname has the value " + value);
  }
%}

%define %java_type(TYPE, JNI, JAVA)
%typemap(jni) TYPE #JNI
%typemap(jtype) TYPE #JAVA
%typemap(jstype) TYPE #JAVA
%typemap(javain) TYPE "$javainput"
%enddef

// Java keeps unsigned 64-bit numbers in a long.
%apply long long { uint64_t };

%define %address(TYPE)
%java_type(TYPE, jlong, long)
%typemap(in) TYPE "$1 = ($1_ltype)(intptr_t)$input;"
%enddef
%address(void*)
%address(const void* host)

// A result comes back in an array of one long. A null array is a null pointer.
%define %result(TYPE)
%java_type(TYPE*, jlongArray, long[])
%typemap(in) TYPE* ($*1_ltype result = 0) "$1 = $input ? &result : NULL;"
%typemap(argout) TYPE* %{
  if ($input) {
    const jlong whole = (jlong)result$argnum;
    (*jenv)->SetLongArrayRegion(jenv, $input, 0, 1, &whole);
  }
%}
%typemap(freearg) TYPE* ""
%enddef
%result(int32_t)
%result(int64_t)
%result(gpuemit_type)
%result(void*)
%result(const int64_t*)

%java_type(const char**, jobjectArray, String[])
%typemap(in) const char** (char* text = NULL) "$1 = &text;"
%typemap(argout) const char** %{
  if (*$1) (*jenv)->SetObjectArrayElement(jenv, $input, 0, (*jenv)->NewStringUTF(jenv, *$1));
%}

// Text travels as the bytes of its UTF-8.
%java_type(const char*, jbyteArray, byte[])
%typemap(jstype) const char* "String"
%typemap(javain) const char* "Calls.toC($javainput)"
%typemap(javaout) const char* {
    return Calls.fromC($jnicall);
  }
%typemap(out) const char* %{
  $result = (*jenv)->NewByteArray(jenv, (jsize)strlen($1));
  if ($result) (*jenv)->SetByteArrayRegion(jenv, $result, 0, (jsize)strlen($1), (const jbyte*)$1);
%}

// Arrays are copied. Holding one in a critical region would stall every thread that needs the
// collector for as long as the call waits.
%define %copied_array(TYPE, JAVA, Element)
%java_type(TYPE, j##JAVA##Array, JAVA[])
%typemap(in) TYPE %{
  $1 = $input ? ($1_ltype)(*jenv)->Get##Element##ArrayElements(jenv, $input, NULL) : NULL;
  if ($input && !$1) return $null;
%}
%typemap(argout) TYPE ""
%typemap(freearg) TYPE %{
  if ($1) (*jenv)->Release##Element##ArrayElements(jenv, $input, (j##JAVA*)$1, JNI_ABORT);
%}
%enddef
%copied_array(const void*, byte, Byte)
%typemap(freearg) const void* host ""
%typemap(in) const char* = const void*;
%typemap(freearg) const char* = const void*;

// The calls of arrays.h never wait, and are given short pieces, so they do hold their arrays.
%define %held_array(TYPE, RELEASE)
%java_type(TYPE, jobject, Object)
%typemap(in) TYPE "$1 = $input ? (*jenv)->GetPrimitiveArrayCritical(jenv, $input, NULL) : NULL;"
%typemap(freearg) TYPE %{
  if ($1) (*jenv)->ReleasePrimitiveArrayCritical(jenv, $input, (void*)$1, RELEASE);
%}
%enddef
%held_array(arrays_input, JNI_ABORT)
%held_array(arrays_output, 0)

// The fence keeps the collector from destroying an argument while the call runs.
%define %fenced(TYPE, JAVA, HANDLES)
%typemap(jstype) TYPE #JAVA
%typemap(javain, post="      Collector.keepAlive($javainput);") TYPE
    "Resource.HANDLES($javainput)"
%enddef

%define %handle(TYPE, Class)
%address(TYPE)
%fenced(TYPE, Class, handleOf)
%result(TYPE)
%copied_array(const TYPE*, long, Long)
%fenced(const TYPE*, Class[], handlesOf)
%enddef

%java_type(jobject direct, jobject, java.nio.Buffer)
%typemap(in, numinputs=0) JNIEnv* "$1 = jenv;"
%inline %{
static int64_t addressOf(JNIEnv* env, jobject direct) {
  return (intptr_t)(*env)->GetDirectBufferAddress(env, direct);
}

/* A ByteBuffer that the JVM's limit on direct memory does not count, or null. */
static jobject allocateStage(JNIEnv* env, int32_t bytes) {
  void* memory = malloc((size_t)bytes + 1);
  jobject stage = memory ? (*env)->NewDirectByteBuffer(env, memory, bytes) : NULL;
  if (!stage) free(memory);
  return stage;
}

static void freeStage(JNIEnv* env, jobject direct) {
  free((*env)->GetDirectBufferAddress(env, direct));
}
%}
